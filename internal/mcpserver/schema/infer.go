// Package schema infers the JSON Schemas that tools publish, and validates
// arguments against them with the messages of zod, which MCP clients expect.
package schema

import (
	"encoding"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Describer is a type that provides its own schema, such as an enum. The method
// is called on the zero value.
type Describer interface {
	JSONSchema() *jsonschema.Schema
}

// Enum returns the schema of a string that is one of values.
func Enum[S ~string](values ...S) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// For infers the schema of the struct T as json/v2 encodes it. A field is
// required unless it has omitempty or omitzero, and its `jsonschema` tag is its
// description. A type that marshals itself has the JSON type of its zero value,
// unless it is a Describer.
//
// The schema allows unknown properties and never allows null, because some
// hosts reject "additionalProperties": false and type unions.
func For[T any]() (*jsonschema.Schema, error) {
	t := reflect.TypeFor[T]()
	customSchemas := map[reflect.Type]*jsonschema.Schema{}
	if err := collectCustomSchemas(t, customSchemas); err != nil {
		return nil, err
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: customSchemas})
	if err != nil {
		return nil, err
	}
	removeUnportableKeywords(s)
	return s, nil
}

// collectCustomSchemas calls getCustomSchema on each type reachable from t, and
// checks the json tags of struct fields.
func collectCustomSchemas(t reflect.Type, schemas map[reflect.Type]*jsonschema.Schema) error {
	if _, visited := schemas[t]; visited {
		return nil
	}
	if schemas[t] = getCustomSchema(t); schemas[t] != nil {
		return nil
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return collectCustomSchemas(t.Elem(), schemas)
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() && !field.Anonymous || field.Tag.Get("json") == "-" {
				continue
			}
			if err := checkJSONTag(field); err != nil {
				return fmt.Errorf("field %s.%s: %w", t, field.Name, err)
			}
			if err := collectCustomSchemas(field.Type, schemas); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkJSONTag(field reflect.StructField) error {
	options := strings.Split(field.Tag.Get("json"), ",")[1:]
	omitEmpty, omitZero := slices.Contains(options, "omitempty"), slices.Contains(options, "omitzero")
	switch kind := field.Type.Kind(); {
	case kind == reflect.Pointer && (field.Anonymous || !omitEmpty && !omitZero):
		return errors.New("a pointer requires a JSON name and omitzero, because the schema does not allow null")
	case omitEmpty && !omitZero && reflect.Bool <= kind && kind <= reflect.Float64:
		return errors.New("a boolean or number requires omitzero, because omitempty encodes false and 0")
	}
	return nil
}

// getCustomSchema returns the schema of a type that describes or marshals
// itself, or nil.
func getCustomSchema(t reflect.Type) *jsonschema.Schema {
	switch pointer := reflect.New(t).Interface().(type) {
	case Describer:
		return pointer.JSONSchema()
	case *time.Time:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case json.Marshaler, json.MarshalerTo:
		var zero any
		if convertThroughJSON(pointer, &zero) != nil || zero == nil {
			return &jsonschema.Schema{}
		}
		return &jsonschema.Schema{Type: getJSONType(zero)}
	case encoding.TextMarshaler:
		return &jsonschema.Schema{Type: "string"}
	}
	return nil
}

// removeUnportableKeywords removes null types and "additionalProperties": false.
func removeUnportableKeywords(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	removeUnportableKeywords(s.Items)
	removeUnportableKeywords(s.AdditionalProperties)
	for _, property := range s.Properties {
		removeUnportableKeywords(property)
	}
}
