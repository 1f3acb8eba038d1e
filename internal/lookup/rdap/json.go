package rdap

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
)

// lenientOptions keep one nonconforming member from invalidating a whole response.
// Package v1 exports the two options that v2 has no equivalent for.
var lenientOptions = json.JoinOptions(
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),     // a gateway's error_code is not RDAP's errorCode
	jsonv1.ReportErrorsWithLegacySemantics(true), // continue after a member of the wrong type
)

// decodeJSON decodes data into target, and reports whether data is valid JSON.
// A member of the wrong type is left zero.
func decodeJSON[T any](data []byte, target *T) bool {
	err := json.Unmarshal(data, target, lenientOptions)
	_, isTypeError := errors.AsType[*jsonv1.UnmarshalTypeError](err)
	return err == nil || isTypeError
}

// A textList is a member that servers send as a string, an array of strings, a number
// or a boolean. A value that is not a string is stored as its JSON text.
type textList []string

func (t *textList) UnmarshalJSON(data []byte) error {
	for _, item := range splitItems(data) {
		var text string
		if json.Unmarshal(item, &text, lenientOptions) != nil {
			text = string(item)
		}
		*t = append(*t, text)
	}
	return nil
}

// A list is an array member that servers also send as a single element.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	for _, item := range splitItems(data) {
		var element T
		decodeJSON(item, &element) // item is valid JSON
		*l = append(*l, element)
	}
	return nil
}

// splitItems returns the elements of a JSON array, or any other value as the only element.
func splitItems(data []byte) (items []jsontext.Value) {
	if json.Unmarshal(data, &items, lenientOptions) != nil {
		return []jsontext.Value{data}
	}
	return items
}
