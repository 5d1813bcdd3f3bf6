# Drover on a Postgres and a Temporal that you already run. Make the secret first:
#   kubectl create namespace drover
#   kubectl -n drover create secret generic drover --from-env-file=FILE
#   kubectl apply -k deploy/kubernetes
# FILE sets DROVER_DATABASE_URL, DROVER_SECRET_KEY, DROVER_OPERATOR_TOKEN and, if
# Temporal needs one, DROVER_TEMPORAL_API_KEY.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: drover
resources:
  - server.yaml
  - worker.yaml
images:
  # Where you pushed the image that deploy/Dockerfile builds.
  - name: drover
    newName: registry.example.com/drover
    newTag: 0.1.0
# The generated name holds a hash, so a change here restarts the servers and the workers.
configMapGenerator:
  - name: drover
    literals:
      - DROVER_TEMPORAL_ADDRESS=temporal-frontend.temporal.svc:7233
      - DROVER_TEMPORAL_NAMESPACE=drover
