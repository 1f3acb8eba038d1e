package suite

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

const junitSuiteName = "mcp-sandbox"

type junitDocument struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitMessage `xml:"failure"`
	Skipped   *junitMessage `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes one test case per result. An expected failure is a skipped case.
func (rs Results) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: junitSuiteName, Tests: len(rs), Failures: rs.Count(Failure), Skipped: rs.Count(ExpectedFailure)}
	for _, r := range rs {
		c := junitCase{Name: r.Scenario, ClassName: junitSuiteName, Time: fmt.Sprintf("%.3f", r.Seconds), Output: r.Output}
		switch reasons := r.listReasons(); r.Outcome {
		case Failure:
			c.Failure = &junitMessage{reasons[0], strings.Join(reasons, "\n")}
		case ExpectedFailure:
			c.Skipped = &junitMessage{"Expected failure: " + reasons[0], strings.Join(reasons, "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(junitDocument{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
