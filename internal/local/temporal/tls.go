//go:build !noembed

package temporal

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"

	"go.temporal.io/server/common/rpc/encryption"
)

const serverName = "temporal.drover.invalid"

// newCertificate makes the one self-signed certificate that both ends of every connection present and trust.
func newCertificate() (certPEM, keyPEM string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: serverName},
		DNSNames: []string{serverName},
		// Valid whatever the clock says: it is replaced by deleting it.
		NotBefore:             time.Unix(0, 0),
		NotAfter:              time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", "", err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", "", err
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})), nil
}

// mutualTLS gives the frontend and the internal services the same demand for a client certificate.
type mutualTLS struct{ client *tls.Config }

func (m mutualTLS) GetFrontendServerConfig() (*tls.Config, error) {
	return &tls.Config{
		Certificates: m.client.Certificates,
		ClientCAs:    m.client.RootCAs,
		ClientAuth:   tls.RequireAndVerifyClientCert,
		MinVersion:   tls.VersionTLS13,
	}, nil
}

func (m mutualTLS) GetInternodeServerConfig() (*tls.Config, error) {
	return m.GetFrontendServerConfig()
}

func (m mutualTLS) GetFrontendClientConfig() (*tls.Config, error) { return m.client.Clone(), nil }

func (m mutualTLS) GetInternodeClientConfig() (*tls.Config, error) { return m.client.Clone(), nil }

func (m mutualTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return m.client.Clone(), nil
}

func (mutualTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
