package schema_test

import (
	"encoding/json/v2"
	"net/netip"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/mcpserver/schema"
)

type amount struct{ cents int }

func (a amount) MarshalJSON() ([]byte, error) { return json.Marshal(float64(a.cents) / 100) }

type annotation struct {
	At    time.Time `json:"at" jsonschema:"When"`
	Notes []string  `json:"notes"`
}

type output struct {
	annotation
	Total  amount         `json:"total"`
	Color  color          `json:"color,omitempty"`
	Addr   netip.Addr     `json:"addr"`
	Counts map[string]int `json:"counts"`
	Rows   []annotation   `json:"rows"`
	Last   *annotation    `json:"last,omitempty"`
	Fee    *amount        `json:"fee,omitempty"`
}

func TestFor(t *testing.T) {
	s, err := schema.For[output]()
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(s)
	for _, fragment := range []string{
		`"at":{"type":"string","description":"When","format":"date-time"}`,
		`"total":{"type":"number"}`, `"fee":{"type":"number"}`,
		`"color":{"type":"string","enum":["a","b"]}`, `"addr":{"type":"string"}`,
		`"required":["at","notes","total","addr","counts","rows"]`,
	} {
		if !strings.Contains(string(text), fragment) {
			t.Errorf("the schema lacks %s:\n%s", fragment, text)
		}
	}
	for _, fragment := range []string{"null", "$schema", "false"} {
		if strings.Contains(string(text), fragment) {
			t.Errorf("the schema has %s:\n%s", fragment, text)
		}
	}
}

func TestSchemaAcceptsEncodedOutput(t *testing.T) {
	s, _ := schema.For[output]()
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, out := range []output{{}, {Total: amount{999}, Color: "a", Rows: []annotation{{}, {}}, Last: &annotation{}, Fee: &amount{20}}} {
		text, _ := json.Marshal(out)
		var decoded any
		if err := json.Unmarshal(text, &decoded); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(decoded); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestForRejectsNullableField(t *testing.T) {
	if _, err := schema.For[struct{ Last *annotation }](); err == nil {
		t.Error("For accepted a pointer without omitzero")
	}
}

func TestForRejectsOmitemptyOnNumber(t *testing.T) {
	type withCount struct {
		Count int `json:"count,omitempty"`
	}
	if _, err := schema.For[withCount](); err == nil || !strings.Contains(err.Error(), "omitzero") {
		t.Errorf("For = %v, expected an error that names omitzero", err)
	}
}
