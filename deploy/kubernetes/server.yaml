apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover-server
spec:
  replicas: 2
  # A new version migrates only once the old pods are gone, so a rolling update would never end.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: drover, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: drover, app.kubernetes.io/component: server}
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise add variables that begin with DROVER_.
      enableServiceLinks: false
      # Calls that wait on a crawl are told to try again; crawls go on.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: drover
          args: [serve, --no-worker]
          envFrom:
            - configMapRef: {name: drover}
            - secretRef: {name: drover}
          env:
            # Named, so that a pod without one fails to start rather than makes up its own.
            - name: DROVER_SECRET_KEY
              valueFrom: {secretKeyRef: {name: drover, key: DROVER_SECRET_KEY}}
            - name: DROVER_OPERATOR_TOKEN
              valueFrom: {secretKeyRef: {name: drover, key: DROVER_OPERATOR_TOKEN}}
            - {name: GOMEMLIMIT, value: 800MiB}
          ports:
            - {name: http, containerPort: 7878}
          # The port opens after any migration, which may take ten minutes.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          # Lets the Service drop this pod before it closes its port.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/drover}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # In memory, since a server writes its settings there, secrets included.
        - {name: home, emptyDir: {medium: Memory}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: drover-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: drover, app.kubernetes.io/component: server}
---
# Plain HTTP: end TLS at an Ingress or Gateway.
apiVersion: v1
kind: Service
metadata:
  name: drover
spec:
  selector: {app.kubernetes.io/name: drover, app.kubernetes.io/component: server}
  ports:
    - {name: http, port: 7878, targetPort: http}
