package store_test

import (
	"testing"
	"time"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

func TestTableStoresFormat1JSON(t *testing.T) {
	type value struct {
		Lifetime time.Duration `json:"lifetime"`
		Hash     []byte        `json:"hash"`
		Text     string        `json:"text"`
	}
	var memory store.Memory
	table := store.NewTable[value](&memory, "t")

	storetest.RequireNoError(t, table.Put(t.Context(), "id", value{Lifetime: time.Second, Text: "a\xff"}, time.Time{}))

	const expected = `{"lifetime":1000000000,"hash":null,"text":"a` + "\ufffd" + `"}`
	if actual := storetest.Dump(t, &memory, "")["t:id"]; actual != expected {
		t.Errorf("stored %s, expected %s", actual, expected)
	}
	row, err := table.Get(t.Context(), "id")
	if err != nil || row.Value.Lifetime != time.Second || row.Value.Hash != nil {
		t.Errorf("Get = %+v, %v; expected a lifetime of 1s and a nil hash", row.Value, err)
	}
}
