package schema_test

import (
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/mcpserver/schema"
)

type color string

func (color) JSONSchema() *jsonschema.Schema { return schema.Enum[color]("a", "b") }

type arguments struct {
	Domains []string     `json:"domains"`
	Domain  string       `json:"domain,omitempty"`
	S       string       `json:"s,omitempty"`
	N       int          `json:"n,omitzero"`
	Price   *float64     `json:"price,omitempty"`
	E       color        `json:"e,omitempty"`
	Fresh   bool         `json:"fresh,omitzero"`
	O       nestedObject `json:"o,omitzero"`
}

type nestedObject struct {
	K []int `json:"k"`
}

func compileTestSchema(t testing.TB) (*schema.Validator, *jsonschema.Schema) {
	s, err := schema.For[arguments]()
	if err != nil {
		t.Fatal(err)
	}
	p := s.Properties
	p["domains"].MinItems, p["domains"].MaxItems = new(1), new(3)
	schema.SetPattern(p["domain"], `\.`, "A full domain name is required")
	p["s"].MinLength, p["s"].MaxLength, p["s"].Pattern = new(1), new(5), "^[^!]*$"
	p["n"].Minimum, p["n"].Maximum, p["n"].Default = new(1.0), new(10.0), []byte("4")
	p["price"].ExclusiveMinimum, p["price"].ExclusiveMaximum = new(0.0), new(99.5)
	v, err := schema.Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	return v, s
}

var violationTests = []struct{ text, expected string }{
	{`{}`, "Invalid input: expected array, received undefined at domains"},
	{`{"Domains":["a"]}`, "Invalid input: expected array, received undefined at domains"},
	{`{"domains":null}`, "Invalid input: expected array, received null at domains"},
	{`{"domains":"a"}`, "Invalid input: expected array, received string at domains"},
	{`{"domains":{}}`, "Invalid input: expected array, received object at domains"},
	{`{"domains":""}`, "Invalid input: expected array, received string at domains\nToo small: expected string to have >=1 characters at domains"},
	{`{"domains":"abcd"}`, "Invalid input: expected array, received string at domains\nToo big: expected string to have <=3 characters at domains"},
	{`{"domains":[]}`, "Too small: expected array to have >=1 items at domains"},
	{`{"domains":[1,2,3,4]}`, "Too big: expected array to have <=3 items at domains"},
	{`{"domains":["a",1,true]}`, "Invalid input: expected string, received number at domains[1]\nInvalid input: expected string, received boolean at domains[2]"},
	{`{"domains":["a"],"domain":"kettlory"}`, "A full domain name is required at domain"},
	{`{"domains":["a"],"s":""}`, "Too small: expected string to have >=1 characters at s"},
	{`{"domains":["a"],"s":"abcdef"}`, "Too big: expected string to have <=5 characters at s"},
	{`{"domains":["a"],"s":"!"}`, "Invalid string: must match pattern /^[^!]*$/ at s"},
	{`{"domains":["a"],"n":0}`, "Too small: expected number to be >=1 at n"},
	{`{"domains":["a"],"n":11}`, "Too big: expected number to be <=10 at n"},
	{`{"domains":["a"],"n":11.5}`, "Invalid input: expected int, received number at n"},
	{`{"domains":["a"],"n":"3"}`, "Invalid input: expected number, received string at n"},
	{`{"domains":["a"],"n":null}`, "Invalid input: expected number, received null at n"},
	{`{"domains":["a"],"n":1e999}`, "Invalid input: a number is out of range"},
	{`{"domains":["a"],"price":0}`, "Too small: expected number to be >0 at price"},
	{`{"domains":["a"],"price":99.5}`, "Too big: expected number to be <99.5 at price"},
	{`{"domains":["a"],"e":"c"}`, `Invalid option: expected one of "a"|"b" at e`},
	{`{"domains":["a"],"e":["a"]}`, `Invalid option: expected one of "a"|"b" at e`},
	{`{"domains":["a"],"o":{"k":[1,2,[]]}}`, "Invalid input: expected number, received array at o.k[2]"},
	{`{"domains":["a"],"o":{"k":[1e20]}}`, "Too big: expected int to be <=9007199254740991 at o.k[0]"},
	{`{"fresh":1,"n":0}`, "Invalid input: expected array, received undefined at domains\nToo small: expected number to be >=1 at n\nInvalid input: expected boolean, received number at fresh"},
}

func TestDecodeReturnsViolations(t *testing.T) {
	v, _ := compileTestSchema(t)
	for _, tt := range violationTests {
		var lines []string
		for _, violation := range v.Decode([]byte(tt.text), new(arguments)) {
			lines = append(lines, violation.String())
		}
		if actual := strings.Join(lines, "\n"); actual != tt.expected {
			t.Errorf("Decode(%s) = %s\nexpected %s", tt.text, actual, tt.expected)
		}
	}
}

func TestViolationSeparatesPathFromMessage(t *testing.T) {
	v, _ := compileTestSchema(t)
	expected := []schema.Violation{{Path: "o.k[1]", Message: "Invalid input: expected number, received null"}}
	if diff := cmp.Diff(expected, v.Decode([]byte(`{"domains":["a"],"o":{"k":[1,null]}}`), new(arguments))); diff != "" {
		t.Errorf("Decode (-expected +actual):\n%s", diff)
	}
}

func TestViolationCountIsBounded(t *testing.T) {
	v, _ := compileTestSchema(t)
	violations := v.Decode([]byte(`{"o":{"k":[`+strings.Repeat("null,", 5000)+`1]}}`), new(arguments))
	if len(violations) != 50 {
		t.Errorf("Decode(5000 invalid items) returned %d violations, expected 50", len(violations))
	}
}

func TestDecode(t *testing.T) {
	v, _ := compileTestSchema(t)
	a := []string{"a"}
	for text, expected := range map[string]arguments{
		`{"domains":["a"]}`:                             {Domains: a, N: 4},
		`{"domains":["a"],"n":3.0,"price":9.99}`:        {Domains: a, N: 3, Price: new(9.99)},
		`{"domains":["a"],"N":99,"extra":[null]}`:       {Domains: a, N: 4},
		`{"domains":["a"],"o":{"k":[1]},"o":{"k":[2]}}`: {Domains: a, N: 4, O: nestedObject{K: []int{2}}},
		`{"domains":["a"],"s":"\ud800"}`:                {Domains: a, N: 4, S: "\ufffd"},
		`{"domains":5,"domains":["a"],"n":1e1}`:         {Domains: a, N: 10},
		`{"domains":["a"],"s":"äöü\u00df","e":"b"}`:     {Domains: a, N: 4, S: "äöüß", E: "b"},
	} {
		var actual arguments
		if violations := v.Decode([]byte(text), &actual); violations != nil || !cmp.Equal(actual, expected) {
			t.Errorf("Decode(%s) = %+v, %v; expected %+v", text, actual, violations, expected)
		}
	}
}

func TestCompileRejectsUnsupportedKeyword(t *testing.T) {
	_, s := compileTestSchema(t)
	s.Properties["domains"].UniqueItems = true
	if _, err := schema.Compile(s); err == nil || !strings.Contains(err.Error(), "UniqueItems") {
		t.Errorf("Compile = %v, expected an error naming UniqueItems", err)
	}
}

// newDifferentialCheck returns a function that compares Decode with a general-purpose
// validator of the published schema, and reports whether text is valid.
func newDifferentialCheck(t testing.TB) func(*testing.T, []byte) bool {
	v, s := compileTestSchema(t)
	var published jsonschema.Schema
	text, err := json.Marshal(s)
	if err != nil || json.Unmarshal(text, &published) != nil || strings.Contains(string(text), "A full domain") {
		t.Fatalf("the published schema is %s, %v", text, err)
	}
	reference, err := published.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(t *testing.T, text []byte) bool {
		var value any
		if jsonv1.Unmarshal(text, &value) != nil {
			return false
		}
		violations, referenceErr := v.Decode(text, new(arguments)), reference.Validate(value)
		unsafeInteger := strings.Contains(fmt.Sprint(violations), "expected int to be")
		if (violations == nil) != (referenceErr == nil) && !unsafeInteger {
			t.Fatalf("Decode(%s) = %v, but the reference validator returned %v", text, violations, referenceErr)
		}
		return violations == nil
	}
}

func TestDecodeMatchesReferenceValidator(t *testing.T) {
	checkAgreement := newDifferentialCheck(t)
	keys := []string{"domains", "domain", "s", "n", "price", "e", "fresh", "o", "N", "extra"}
	values := strings.Fields(`null true 0 1 3.0 2.5 10 11 99.5 "" "a" "a.b" "!" "ääääää" "😀😀😀" [] ["a"] ["a",1] ["a","b","c","d"] {} {"k":[1]} {"k":[0.5]}`)
	random := rand.New(rand.NewPCG(1, 2))
	const inputCount = 3000
	validCount := 0
	for range inputCount {
		text := []byte(`{"domains":["a"]`)
		for range random.IntN(4) {
			text = fmt.Appendf(text, ",%q:%s", keys[random.IntN(len(keys))], values[random.IntN(len(values))])
		}
		if checkAgreement(t, append(text, '}')) {
			validCount++
		}
	}
	if validCount < inputCount/5 || validCount > inputCount*4/5 {
		t.Errorf("%d of %d inputs were valid, expected 20%% to 80%%", validCount, inputCount)
	}
}

func FuzzDecode(f *testing.F) {
	for _, tt := range violationTests {
		f.Add([]byte(tt.text))
	}
	checkAgreement := newDifferentialCheck(f)
	f.Fuzz(func(t *testing.T, text []byte) { checkAgreement(t, text) })
}
