package tld

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// startIANAServer serves the embedded root with .fresh added, .aaa removed and .io in the bootstrap.
func startIANAServer(t *testing.T, corrupt func(list, bootstrap string) (string, string)) *httptest.Server {
	root := parseEmbeddedRoot()
	delete(root, "aaa")
	root["fresh"], root["io"] = rootRow{rdap: "https://fresh.test/"}, rootRow{rdap: "https://io.test/"}
	list := "# Version 2\n"
	var services [][2][]string
	for name, r := range root {
		list += strings.ToUpper(name) + "\n"
		if r.rdap != "" {
			services = append(services, [2][]string{{name}, {r.rdap}})
		}
	}
	encoded, _ := json.Marshal(services)
	list, bootstrap := corrupt(list, `{"services":`+string(encoded)+`}`)
	mux := http.NewServeMux()
	mux.HandleFunc("/TLD/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, list) })
	mux.HandleFunc("/rdap/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, bootstrap) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func TestRefresh(t *testing.T) {
	table := NewTable(Options{Overrides: mustParseRules(t, overridesTOML)})
	server := startIANAServer(t, func(list, bootstrap string) (string, string) { return list, bootstrap })

	if err := table.Refresh(t.Context(), server.Client(), server.URL); err != nil {
		t.Fatal(err)
	}

	for suffix, expected := range map[string]string{"fresh": "https://fresh.test/", "io": "https://io.test/", "com": "https://mirror.test/com/"} {
		if got := mustLookup(t, table, suffix).RDAP; got != expected {
			t.Errorf("RDAP of .%s = %q, expected %q", suffix, got, expected)
		}
	}
	if !mustLookup(t, table, "fresh").NeedsSeller {
		t.Error(".fresh is on sale, although the embedded table does not know it")
	}
	if _, ok := table.Lookup("aaa"); ok {
		t.Error(".aaa is in the table after its removal from the TLD list")
	}
	if !mustLookup(t, table, "google").Closed {
		t.Error(".google is no longer a brand")
	}
}

func TestRefreshWithCorruptDataLeavesTableUnchanged(t *testing.T) {
	for name, corrupt := range map[string]func(list, bootstrap string) (string, string){
		"truncated list":      func(l, b string) (string, string) { return l[:len(l)/2], b },
		"captive portal":      func(_, b string) (string, string) { return "<html>Sign in</html>", b },
		"truncated bootstrap": func(l, b string) (string, string) { return l, b[:len(b)/2] },
		"empty bootstrap":     func(l, _ string) (string, string) { return l, "{}" },
		"oversized list":      func(_, b string) (string, string) { return strings.Repeat("\n", maxFileBytes+1), b },
	} {
		table, server := NewTable(Options{}), startIANAServer(t, corrupt)
		before := table.current.Load()
		if err := table.Refresh(t.Context(), server.Client(), server.URL); err == nil || table.current.Load() != before {
			t.Errorf("%s: Refresh = %v, and the table changed: %t", name, err, table.current.Load() != before)
		}
	}
}
