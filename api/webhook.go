package api

import "encoding/json"

// Webhook receives a crawl's events.
type Webhook struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	// Metadata is any JSON, echoed in each event.
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`
	Events   []string                   `json:"events,omitempty" enum:"started,page,completed,failed"`
}

// UnmarshalJSON also takes a bare URL.
func (w *Webhook) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.URL) == nil {
		return nil
	}
	type fields Webhook
	return json.Unmarshal(data, (*fields)(w))
}
