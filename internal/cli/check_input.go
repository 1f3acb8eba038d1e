package cli

import (
	"context"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/namelist"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
)

const (
	maxInputCount = 1_000_000
	maxInputBytes = 128 << 20 // of all names together
	maxNotes      = 10        // about --file, so that they do not displace the results
)

var errTooManyNames = fmt.Errorf("the list exceeds %d names or %d MiB of names; split it", maxInputCount, maxInputBytes>>20)

// A checkList holds the inputs of check, each of which gets a row, and the distinct names among them.
type checkList struct {
	inputs         []string
	names          []domain.Name
	invalidIndexes []int32

	// The inputs of each name form a linked list, which ends with -1.
	lastInputIndexes     []int32 // by index in names
	previousInputIndexes []int32 // by index in inputs
}

// A listBuilder parses, crosses, filters and deduplicates inputs into a checkList.
type listBuilder struct {
	checkList
	checker  *availability.Checker
	suffixes []string        // of --tlds
	answered map[string]bool // by --resume

	// nameIndexes is keyed by hash, with linear probing, in a third of the memory of a map keyed by name.
	nameIndexes map[uint32]int32
	seed        maphash.Seed

	byteCount, resumedCount int
}

func newListBuilder(checker *availability.Checker) *listBuilder {
	return &listBuilder{checker: checker, nameIndexes: map[uint32]int32{}, seed: maphash.MakeSeed()}
}

// loadCheckList returns the arguments, then the names in --file.
func (e *env) loadCheckList(ctx context.Context, cmd *cli.Command, services *app.Services, options availability.ListOptions) (checkList, error) {
	for _, flag := range []string{"column", "encoding"} {
		if cmd.IsSet(flag) && cmd.String("file") == "" {
			return checkList{}, usageErrorf("--%s requires --file", flag)
		}
	}
	if cmd.String("file") == "" && !cmd.Args().Present() {
		return checkList{}, usageErrorf("specify at least one NAME, or --file PATH (- for standard input)")
	}
	builder := newListBuilder(services.Checker)
	var err error
	if builder.suffixes, err = parseSuffixes(services, cmd.StringSlice("tlds")); err != nil {
		return checkList{}, err
	}

	// A read from a terminal or a pipe cannot be canceled, only abandoned.
	var notes []string
	done := make(chan error, 1)
	go func() {
		var err error
		notes, err = e.readInputs(cmd, builder, options)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return checkList{}, errInterrupted
	case err := <-done:
		if err != nil {
			return checkList{}, usageErrorf("%s", terminal.SanitizeText(err.Error()))
		}
	}
	e.printToStderr(notes...)
	if builder.resumedCount > 0 {
		e.printToStderr(fmt.Sprintf("Note: skipped %s that the --resume file has answered.", formatNameCount(builder.resumedCount)))
	} else if len(builder.names) == 0 {
		first := buildInvalidRow(services, builder.inputs[0])
		return checkList{}, usageErrorf("%w: %s: %s", nberrors.New(nberrors.InvalidDomain, ""), first.QuoteInput(), strings.Join(first.FormatNotes(), "; "))
	}
	return builder.checkList, nil
}

// parseSuffixes returns the distinct suffixes of --tlds, with the presets expanded.
func parseSuffixes(services *app.Services, inputs []string) (suffixes []string, err error) {
	for _, input := range services.TLDs.ExpandPresets(strings.Fields(strings.Join(inputs, " "))) {
		suffix, _ := domain.ParseSuffix(input) // an invalid one is empty, which fails below
		if name, err := services.Checker.Parse("example." + suffix); err != nil || name.Suffix() != suffix {
			return nil, usageErrorf("--tlds: %.60q is neither a suffix nor a preset", input)
		}
		if !slices.Contains(suffixes, suffix) {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes, nil
}

func (e *env) readInputs(cmd *cli.Command, builder *listBuilder, options availability.ListOptions) (notes []string, err error) {
	if path := cmd.String("resume"); path != "" {
		if builder.answered, err = readCompletedNames(path, options); err != nil {
			return nil, fmt.Errorf("--resume: %w", err)
		}
	}
	for _, argument := range cmd.Args().Slice() {
		for _, input := range domain.SplitNames(argument) {
			if err := builder.addInput(input); err != nil {
				return nil, err
			}
		}
	}
	path, source := cmd.String("file"), e.stdin
	if path == "" {
		return nil, nil
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--file cannot be read: %w", err)
		}
		defer file.Close()
		source = file
	}
	noteCount := 0
	err = namelist.Read(source, namelist.Options{
		Column: cmd.String("column"), Encoding: cmd.String("encoding"), Parse: builder.checker.Parse, OnName: builder.addInput,
		OnNote: func(note string) {
			if noteCount++; noteCount <= maxNotes {
				notes = append(notes, "Note: "+note+".")
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("--file %s: %w", path, err)
	}
	if noteCount > maxNotes {
		notes = append(notes, fmt.Sprintf("Note: %d more lines were skipped, wholly or in part.", noteCount-maxNotes))
	}
	return notes, nil
}

// addInput adds input. Under --tlds it adds input only if it has a suffix, then its label under each of those.
func (b *listBuilder) addInput(input string) error {
	name, err := b.checker.Parse(input)
	if err != nil || len(b.suffixes) == 0 {
		return b.addName(input, name)
	}
	if host, _ := domain.ParseHost(input); host != name.Label() {
		if err := b.addName(input, name); err != nil {
			return err
		}
	}
	for _, suffix := range b.suffixes {
		crossed := name.UnicodeLabel() + "." + suffix
		crossedName, _ := b.checker.Parse(crossed) // the zero Name gets an invalid row
		if _, isDuplicate := b.findName(crossedName); !isDuplicate {
			if err := b.addName(crossed, crossedName); err != nil {
				return err
			}
		}
	}
	return nil
}

// addName adds a row for input. name is zero if input is invalid.
func (b *listBuilder) addName(input string, name domain.Name) error {
	if b.answered[formatResumeKey(input, name.ASCII())] {
		b.resumedCount++
		return nil
	}
	if b.byteCount += len(input); len(b.inputs) == maxInputCount || b.byteCount > maxInputBytes {
		return errTooManyNames
	}
	inputIndex, previousIndex := int32(len(b.inputs)), int32(-1) //nolint:gosec // at most maxInputCount
	switch key, exists := b.findName(name); {
	case name == domain.Name{}:
		b.invalidIndexes = append(b.invalidIndexes, inputIndex)
	case exists:
		last := &b.lastInputIndexes[b.nameIndexes[key]]
		previousIndex, *last = *last, inputIndex
	default:
		b.nameIndexes[key] = int32(len(b.names)) //nolint:gosec // at most maxInputCount
		b.names, b.lastInputIndexes = append(b.names, name), append(b.lastInputIndexes, inputIndex)
	}
	b.inputs, b.previousInputIndexes = append(b.inputs, input), append(b.previousInputIndexes, previousIndex)
	return nil
}

// findName returns the key of name in b.nameIndexes, or the unused key at which to insert it.
func (b *listBuilder) findName(name domain.Name) (key uint32, exists bool) {
	for key = uint32(maphash.String(b.seed, name.ASCII())); ; key++ { //nolint:gosec // truncation is intended
		if i, ok := b.nameIndexes[key]; !ok || b.names[i] == name {
			return key, ok
		}
	}
}

func buildInvalidRow(services *app.Services, input string) checkavailability.Row {
	return checkavailability.Parse(services.Checker, []string{input}).BuildRows(nil, services.Catalog, price.Query{})[0]
}
