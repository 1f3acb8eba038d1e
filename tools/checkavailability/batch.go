package checkavailability

import (
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
)

// A Batch is a list of parsed inputs.
type Batch struct {
	// Names are the valid inputs, in order.
	Names []domain.Name

	inputs []string
	errs   []error // the parse error of each input
}

// Parse parses each input as a domain name.
func Parse(checker Checker, inputs []string) Batch {
	b := Batch{Names: make([]domain.Name, 0, len(inputs)), inputs: inputs, errs: make([]error, len(inputs))}
	for i, input := range inputs {
		var name domain.Name
		if name, b.errs[i] = checker.Parse(input); b.errs[i] == nil {
			b.Names = append(b.Names, name)
		}
	}
	return b
}

// BuildRows returns a row for each input, given a result for each of b.Names.
// It omits a name whose result is the zero value, which was not checked.
func (b Batch) BuildRows(results []availability.Result, prices Prices, query price.Query) []Row {
	rows, nameIndex := make([]Row, 0, len(b.inputs)), 0
	pricer := NewPricer(prices, query)
	for i, input := range b.inputs {
		if b.errs[i] != nil {
			rows = append(rows, newRow(input, domain.Name{}, availability.NewInvalidResult(b.errs[i])))
			continue
		}
		name, result := b.Names[nameIndex], results[nameIndex]
		if nameIndex++; result.Status == "" {
			continue
		}
		rows = append(rows, pricer.BuildRow(input, name, result))
	}
	return rows
}
