package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

func newCurrencyFlag() cli.Flag {
	return &cli.StringFlag{Name: "currency", Value: string(money.USD), Usage: "ISO 4217 `CODE` of the currency to show prices in."}
}

func newYearsFlag() cli.Flag {
	return &cli.IntFlag{Name: "years", Value: price.DefaultYears, Config: cli.IntegerConfig{Base: 10}, Validator: newRangeValidator(price.MaxYears),
		Usage: "Total the cost of `N` years, from 1 to 10."}
}

func newPriceLimitFlag(name, period string) cli.Flag {
	return &cli.FloatFlag{Name: name, HideDefault: true, Validator: validatePrice, Usage: "Maximum price of " + period + ", as an `AMOUNT` in --currency."}
}

func validatePrice(amount float64) error {
	if amount >= 0 && !math.IsInf(amount, 0) {
		return nil
	}
	return errors.New("it must be an amount such as 20 or 12.50")
}

// newRangeValidator rejects zero, which a tool would replace with its default.
func newRangeValidator(maximum int) func(int) error {
	return func(value int) error {
		if value < 1 || value > maximum {
			return fmt.Errorf("it must be from 1 to %d", maximum)
		}
		return nil
	}
}

// startPriceLoad starts [price.Catalog.LoadOrFetch], so that it overlaps the command's lookups.
// wait blocks until it has returned, and gives the query for --currency.
func startPriceLoad(ctx context.Context, cmd *cli.Command, catalog *price.Catalog) (wait func() (price.Query, error), err error) {
	currency, err := money.ParseCurrency(cmd.String("currency"))
	if err != nil {
		return nil, usageErrorf("--currency: %w", err)
	}
	var wg sync.WaitGroup
	wg.Go(func() { catalog.LoadOrFetch(ctx) })
	return func() (price.Query, error) {
		wg.Wait()
		if err := catalog.CheckCurrency(currency); err != nil {
			return price.Query{}, usageErrorf("--currency: the ECB publishes %w for %s", err, currency)
		}
		return price.Query{Currency: currency}, nil
	}, nil
}
