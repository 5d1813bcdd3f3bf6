// Package access describes how to reach a Temporal server, embedded or external.
package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"

	"go.temporal.io/sdk/client"
)

// Access is all that a client needs. It holds secrets: store it where only its owner can read.
type Access struct {
	Address   string `json:"address"`
	Namespace string `json:"namespace"`
	APIKey    string `json:"apiKey,omitempty"`
	// TLS turns encryption on. Any of the four fields below also does; an API key alone does not.
	TLS bool `json:"tls,omitempty"`
	// CAPEM replaces the system's certificate authorities.
	CAPEM string `json:"caPem,omitempty"`
	// CertPEM and KeyPEM are the client's certificate and key, for mutual TLS.
	CertPEM string `json:"certPem,omitempty"`
	KeyPEM  string `json:"keyPem,omitempty"`
	// ServerName is the name expected in the server's certificate, when it is not the host of Address.
	ServerName string `json:"serverName,omitempty"`
}

// String leaves the secrets out.
func (a Access) String() string { return a.Address + "/" + a.Namespace }

// LogValue leaves the secrets out.
func (a Access) LogValue() slog.Value { return slog.StringValue(a.String()) }

// ClientOptions returns options for client.Dial, to which the caller adds its logger.
func (a Access) ClientOptions() (client.Options, error) {
	config, err := a.TLSConfig()
	if err != nil {
		return client.Options{}, err
	}
	options := client.Options{
		HostPort:  a.Address,
		Namespace: a.Namespace,
		// Without TLSDisabled, the SDK turns TLS on whenever there is an API key.
		ConnectionOptions: client.ConnectionOptions{TLS: config, TLSDisabled: config == nil},
	}
	if a.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(a.APIKey)
	}
	return options, nil
}

// TLSConfig returns the client's TLS settings, or nil when TLS is off.
func (a Access) TLSConfig() (*tls.Config, error) {
	if !a.TLS && a.CAPEM == "" && a.CertPEM == "" && a.KeyPEM == "" && a.ServerName == "" {
		return nil, nil
	}
	config := &tls.Config{ServerName: a.ServerName, MinVersion: tls.VersionTLS12}
	if a.CAPEM != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(a.CAPEM)) {
			return nil, errors.New("the Temporal CA holds no PEM certificate")
		}
	}
	if a.CertPEM != "" || a.KeyPEM != "" {
		pair, err := tls.X509KeyPair([]byte(a.CertPEM), []byte(a.KeyPEM))
		if err != nil {
			return nil, fmt.Errorf("the Temporal client certificate and key must be a matching PEM pair: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
