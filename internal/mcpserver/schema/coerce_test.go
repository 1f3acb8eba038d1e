package schema_test

import (
	"encoding/json/jsontext"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/mcpserver/schema"
)

var coercionSchema = &jsonschema.Schema{
	Type:     "object",
	Required: []string{"names"},
	Properties: map[string]*jsonschema.Schema{
		"names":    {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		"tlds":     {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		"fresh":    {Type: "boolean"},
		"currency": {Type: "string"},
		"years":    {Type: "integer", Minimum: new(1.0)},
		"price":    {Type: "number", ExclusiveMinimum: new(0.0)},
	},
}

func TestCoerceRepairsDistortedArguments(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"tlds":null,"fresh":null,"currency":null,"years":null,"price":null}`: `{}`,
		`{"tlds":"","fresh":"","currency":"","years":"","price":""}`:           `{}`,

		`{"names":"[\"a\", \"\"]","tlds":"[]"}`:       `{"names":["a",""],"tlds":[]}`,
		`{"fresh":"false","years":"3","price":"9.5"}`: `{"fresh":false,"price":9.5,"years":3}`,
		`{"price":0}`:                  `{}`,
		`{ "price" : 0.0 }`:            `{}`,
		`{"price":"0"}`:                `{}`,
		`{"years":"0"}`:                `{"years":0}`,
		`{"fresh":true,"fresh":null}`:  `{}`,
		`{"fresh":null,"unknown":"1"}`: `{"unknown":"1"}`,
	} {
		actual := jsontext.Value(schema.Coerce(coercionSchema, []byte(arguments)))
		if err := actual.Canonicalize(); err != nil || string(actual) != expected {
			t.Errorf("Coerce(%s) = %s, %v; expected %s", arguments, actual, err, expected)
		}
	}
}

func TestCoerceLeavesOtherMismatches(t *testing.T) {
	for _, arguments := range []string{
		``, `null`, `[]`, `"{}"`,
		`{"names":null}`, `{"names":""}`, `{"names":"a.com"}`, `{"names":"a.com,b.com"}`, `{"names":"['a']"}`,
		`{"names":"[\"a\"]x"}`, `{"names":"\"[]\""}`, `{"names":"{}"}`, `{"names":[null,""]}`, `{"tlds":"null"}`,
		`{"fresh":"True"}`, `{"fresh":" true"}`, `{"fresh":"1"}`, `{"fresh":0}`, `{"fresh":null,"fresh":true}`,
		`{"years":0}`, `{"years":"03"}`, `{"years":"true"}`, `{"price":"$5"}`, `{"price":"1e999"}`, `{"price":-1}`,
		`{"currency":"123"}`, `{"currency":"[]"}`, `{"currency":" "}`, `{"currency":0}`,
	} {
		if actual := schema.Coerce(coercionSchema, []byte(arguments)); string(actual) != arguments {
			t.Errorf("Coerce(%s) = %s, expected no change", arguments, actual)
		}
	}
}

func FuzzCoerceIsIdempotent(f *testing.F) {
	f.Add(`{"names":"[\"a\"]","price":"0","fresh":null,"x":{"a":"\ud800","a":1e999}}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		once := schema.Coerce(coercionSchema, []byte(arguments))
		if twice := schema.Coerce(coercionSchema, once); string(once) != string(twice) {
			t.Errorf("Coerce(%s) = %s, and then %s", arguments, once, twice)
		}
	})
}
