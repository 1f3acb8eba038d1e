package sandbox

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/url"
	"regexp"
	"strings"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/sandbox/report"
)

// These patterns match only text that the server chose, which is safe to put in a report.
var (
	challengeScopePattern = regexp.MustCompile(`scope="([^"]*)"`)
	oauthErrorPattern     = regexp.MustCompile(`^[a-z_]{1,32}$`)
	oauthParameterPattern = regexp.MustCompile(`\b(code_verifier|redirect_uri|client_id|client|code)\b`)
	headerNamePattern     = regexp.MustCompile(`(?i)Mcp-(Protocol-Version|Method|Name|Param-Region)`)
	typeViolationPattern  = regexp.MustCompile(`(?m)Invalid input: (expected [a-z]+, received (?:null|string|number|boolean|array|object) at [\w.\[\]]+)$`)
)

// parseResponse records the server's response in the event.
func (ex *exchange) parseResponse() {
	e := &ex.event
	e.Status, e.Disconnected = ex.response.Status, ex.request.Context().Err() != nil
	e.RetryAfter = int(httpx.ParseRetryAfter(ex.response.Header(), 24*time.Hour) / time.Second)
	if e.Step == report.MCP {
		ex.parseMCPResponse()
	} else {
		ex.parseOAuthResponse()
	}
}

func (ex *exchange) parseOAuthResponse() {
	var response struct {
		Error        string `json:"error"`
		Description  string `json:"error_description"`
		AccessToken  string `json:"access_token"`
		RefreshToken string `json:"refresh_token"`
	}
	e := &ex.event
	_ = json.Unmarshal(ex.response.Body.Bytes(), &response) // an authorization response has no JSON body
	if redirectURL, err := url.Parse(ex.response.Header().Get("Location")); err == nil && e.Step == report.Authorize {
		response.Error = cmp.Or(response.Error, redirectURL.Query().Get("error"))
		if code := redirectURL.Query().Get("code"); code != "" {
			e.Grant = computeFingerprint(code)
		}
	}
	// A client can put any error in its own redirect_uri.
	if oauthErrorPattern.MatchString(response.Error) {
		e.OAuthError = response.Error
	}
	if e.OAuthError != "invalid_target" {
		e.Culprit = oauthParameterPattern.FindString(response.Description)
	}
	e.IssuedToken, ex.issuedRefreshToken = abbreviateToken(response.AccessToken), computeFingerprint(response.RefreshToken)
}

func (ex *exchange) parseMCPResponse() {
	var response struct {
		Error struct {
			Code    int             `json:"code"`
			Message string          `json:"message"`
			Data    nberrors.Detail `json:"data"`
		} `json:"error"`
		Result struct {
			IsError    bool           `json:"isError"`
			NextCursor jsontext.Value `json:"nextCursor"`
			Content    []struct {
				Text string `json:"text"`
			} `json:"content"`
			Meta struct {
				Error nberrors.Detail `json:"namebeta/error"`
			} `json:"_meta"`
		} `json:"result"`
	}
	_ = json.Unmarshal(ex.response.Body.Bytes(), &response) // a notification gets no body
	e, result := &ex.event, response.Result
	e.Reason = cmp.Or(response.Error.Data.Reason, result.Meta.Error.Reason)
	e.IsError, e.NextCursor = response.Error.Code != 0 || result.IsError, result.NextCursor != nil
	if match := challengeScopePattern.FindStringSubmatch(ex.response.Header().Get("WWW-Authenticate")); match != nil {
		e.Scopes = filterKnownScopes(match[1])
	}
	if e.Reason == nberrors.HeaderMismatch {
		e.Culprit = cmp.Or(headerNamePattern.FindString(response.Error.Message), "An MCP header")
	}
	if len(result.Content) == 0 {
		return
	}
	text := result.Content[0].Text
	ex.output.result, _, _ = strings.Cut(text, "\n")
	if match := typeViolationPattern.FindStringSubmatch(text); match != nil && e.Reason == nberrors.InvalidArguments {
		e.Culprit = strings.Clone(match[1]) // so that the history does not retain text
	}
}
