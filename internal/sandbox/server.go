package sandbox

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxRuns limits the cached runs, because each has its own simulators and their sockets.
const maxRuns = 128

// A buildFunc returns the routes of a run's server, and a function that stops the server.
type buildFunc func(*Run) (routes http.Handler, stop func(), err error)

// A Server serves the homepage and every run.
type Server struct {
	origin     string
	build      buildFunc
	logger     *slog.Logger
	defaultRun *Run // at /mcp, and never evicted

	// startMu is held while a run starts. Holding mu would delay the requests of other runs,
	// whose checks measure time.
	startMu sync.Mutex

	mu   sync.Mutex
	runs *simplelru.LRU[string, *Run] // by path
}

// newServer returns a server for origin, which is the public URL without a trailing slash.
func newServer(origin string, build buildFunc, logger *slog.Logger) (*Server, error) {
	s := &Server{origin: origin, build: build, logger: logger}
	s.runs, _ = simplelru.NewLRU[string, *Run](maxRuns, nil) // fails only for a size below 1
	var err error
	if s.defaultRun, err = newRun(Scenarios[0], "", build); err != nil {
		return nil, err
	}
	return s, nil
}

// Close stops every run.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, run := range s.runs.Values() {
		run.stop()
	}
	s.runs.Purge()
	s.defaultRun.stop()
}

var (
	// A well-known path comes before that of the resource that it describes (RFC 8615).
	runPathPattern = regexp.MustCompile(`^(/\.well-known/[^/]+)?/s/([^/]*)/?([^/]*)(.*)$`)
	runIDPattern   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	// Other paths start no run, so that a mistyped URL cannot evict one.
	routePattern = regexp.MustCompile(`^/(mcp/?$|mcp/\.well-known/|oauth/|(authorize|token|register)$|\.well-known/)`)
)

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path, parts := r.URL.Path, runPathPattern.FindStringSubmatch(r.URL.Path); {
	case parts != nil:
		s.serveRun(w, r, parts[2], parts[3], parts[1]+parts[4])
	case path == "/":
		s.serveHomepage(w, r)
	case path == "/runs":
		s.serveRunsPage(w, r)
	case path == "/scenarios.json":
		serveScenarios(w)
	case isReportPath(path):
		s.serveReport(w, r, s.defaultRun, path)
	case routePattern.MatchString(path):
		s.defaultRun.serve(w, r, path)
	default:
		s.writeNotFound(w, "There is no such path.")
	}
}

// serveRun serves path, from which the run's prefix has been removed.
func (s *Server) serveRun(w http.ResponseWriter, r *http.Request, name, id, path string) {
	scenario, exists := FindScenario(name)
	switch {
	case !exists:
		s.writeNotFound(w, "There is no such scenario.")
	case !runIDPattern.MatchString(id):
		s.writeNotFound(w, "A run's id has up to 64 letters, digits and . _ -, and starts with a letter or digit.")
	case isReportPath(path):
		run, ok := s.findRun(scenario, id)
		if !ok {
			s.writeNotFound(w, fmt.Sprintf("This run has received no request, or is not among the %d most recently used.", maxRuns))
			return
		}
		s.serveReport(w, r, run, path)
	case routePattern.MatchString(path):
		run, err := s.getOrStartRun(scenario, id)
		if err != nil {
			s.logger.Error("cannot start a sandbox run", "err", err)
			http.Error(w, "The run could not start. The sandbox's log has the cause.", http.StatusInternalServerError)
			return
		}
		run.serve(w, r, path)
	default:
		s.writeNotFound(w, "There is no such path.")
	}
}

func (s *Server) findRun(scenario *Scenario, id string) (*Run, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs.Get(buildRunPath(scenario.Name, id))
}

// getOrStartRun returns the cached run, or starts it and stops the run that it evicts.
func (s *Server) getOrStartRun(scenario *Scenario, id string) (*Run, error) {
	if run, ok := s.findRun(scenario, id); ok {
		return run, nil
	}
	s.startMu.Lock()
	defer s.startMu.Unlock()
	if run, ok := s.findRun(scenario, id); ok {
		return run, nil
	}
	run, err := newRun(scenario, id, s.build)
	if err != nil {
		return nil, err
	}
	if evicted := s.addRun(run); evicted != nil {
		evicted.stop()
	}
	return run, nil
}

func (s *Server) addRun(run *Run) (evicted *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runs.Len() == maxRuns {
		_, evicted, _ = s.runs.RemoveOldest()
	}
	s.runs.Add(run.Path, run)
	return evicted
}

func buildRunPath(scenario, id string) string { return "/s/" + scenario + "/" + id }

func isReportPath(path string) bool { return path == "/report" || path == "/report.json" }

func (s *Server) serveReport(w http.ResponseWriter, r *http.Request, run *Run, path string) {
	if report := run.recorder.Report(); path == "/report" {
		report.WritePage(w, r, s.origin, s.origin+run.Path+"/mcp")
	} else {
		report.WriteJSON(w)
	}
}

func serveScenarios(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, struct { // fails only if the client has disconnected
		Scenarios []*Scenario `json:"scenarios"`
	}{Scenarios}, jsontext.WithIndent("  "))
}

func (s *Server) writeNotFound(w http.ResponseWriter, reason string) {
	http.Error(w, fmt.Sprintf("%s\nAn endpoint is %[2]s/mcp or %[2]s/s/SCENARIO/RUN/mcp. %[2]s/ lists the scenarios.", reason, s.origin), http.StatusNotFound)
}
