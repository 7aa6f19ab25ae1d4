package bridge

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// pair returns the pairing, its socket's URL, and settings that trust only the kept certificate.
func (f *fixture) pair(t *testing.T) (Pairing, string, *tls.Config) {
	t.Helper()
	dir := t.TempDir()
	pairing, err := f.Pair("127.0.0.1:0", dir)
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := os.ReadFile(filepath.Join(dir, certificateFile))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(kept)
	return pairing, strings.Replace(pairing.URLs[0], "https", "wss", 1) + socketPath, trust
}

func TestListenRefusesAllButLoopbackAndNamesAPortInUse(t *testing.T) {
	f := start(t)
	if _, err := f.Listen("0.0.0.0:0"); err == nil || !strings.Contains(err.Error(), "not loopback") {
		t.Errorf("got %v", err)
	}
	if url, err := f.Listen(":0"); !strings.HasPrefix(url, "ws://127.0.0.1:") {
		t.Errorf("with no host, got %q, %v", url, err)
	}
	taken := strings.TrimSuffix(strings.TrimPrefix(f.url, "ws://"), socketPath)
	if _, err := f.Listen(taken); err == nil || !strings.Contains(err.Error(), "cannot listen on "+taken) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheRightCodePairsAndGuessesRunOut(t *testing.T) {
	f := start(t)
	pairing, url, trust := f.pair(t)
	dialer := &websocket.Dialer{TLSClientConfig: trust}
	paired := dial(t, dialer, url+"?code="+pairing.Code)
	paired.ask(&pb.FromBridge{})
	dial(t, dialer, url).wantClosed("need-code")
	for range guessesEach {
		s := dial(t, dialer, url+"?code=wrong")
		s.say(websocket.TextMessage, []byte(documentedInput))
		s.wantClosed("wrong-code")
	}
	dial(t, dialer, url+"?code="+pairing.Code).wantClosed("too-many-guesses")
	if paired.ask(&pb.FromBridge{}); len(f.inputs) > 0 {
		t.Error("a bridge with the wrong code worked the controls")
	}
}

func TestGuessesAreLimitedOverAllAddressesAndComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoor("123456")
		for i := range guessesInAll {
			if refusal := d.knock(fmt.Sprintf("guesser-%d:1", i), "000000"); refusal != errWrongCode {
				t.Fatalf("guess %d: %v", i, refusal)
			}
		}
		if refusal := d.knock("another:1", "123456"); refusal != errGuessing {
			t.Errorf("got %v", refusal)
		}
		time.Sleep(time.Minute)
		if refusal := d.knock("another:1", "123456"); refusal != nil {
			t.Errorf("a minute later, got %v", refusal)
		}
	})
}

func TestAPageFromAnotherOriginIsRefused(t *testing.T) {
	f := start(t)
	pairing, secure, trust := f.pair(t)
	secure += "?code=" + pairing.Code
	own := strings.TrimSuffix(strings.Replace(f.url, "ws", "http", 1), socketPath)
	for _, c := range []struct {
		url    string
		header http.Header
		want   int
	}{
		{f.url, http.Header{"Origin": {own}}, http.StatusSwitchingProtocols},
		{secure, http.Header{"Origin": {pairing.URLs[0]}}, http.StatusSwitchingProtocols},
		{f.url, http.Header{"Origin": {"https://other.test"}}, http.StatusForbidden},
		{f.url, http.Header{"Origin": {"null"}}, http.StatusForbidden},
		{f.url, http.Header{"Origin": {"http://other.test"}, "Host": {"other.test"}}, http.StatusForbidden},
		{secure, http.Header{"Origin": {own}}, http.StatusForbidden},
	} {
		socket, response, err := (&websocket.Dialer{TLSClientConfig: trust}).Dial(c.url, c.header)
		if response == nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%s with %v: status %d, want %d", c.url, c.header, response.StatusCode, c.want)
		}
		if socket != nil {
			socket.Close()
		}
	}
}

func TestAnAddressTypedWithoutHTTPSStillReachesThePage(t *testing.T) {
	pairing, _, trust := start(t).pair(t)
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	response, err := browser.Get(strings.Replace(pairing.URLs[0], "https", "http", 1))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "the page" || response.TLS == nil {
		t.Errorf("got %q from %v", body, response.Request.URL)
	}
}
