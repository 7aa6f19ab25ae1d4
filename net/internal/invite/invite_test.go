package invite

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
)

var somePin = strings.Repeat("A", 43)

func TestAnInviteIsOneWordAndReadsBackHoweverItIsPasted(t *testing.T) {
	want := Invite{Addresses: []string{"a.test:1", "[::1]:7650/a%20b/c"}, Room: "Zoë's room/2", Key: "a=b c.", HostKey: "h", TLS: true, Pins: []string{somePin}}
	text := want.String()
	if strings.ContainsAny(text, " &?;'$") {
		t.Fatalf("%q is not safe in a shell", text)
	}
	for _, pasted := range []string{text, " " + text + "\r\n", "<" + text + ">.", "“" + text + "”", text + "/", text + "/later=1"} {
		if got, err := Parse(pasted); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", pasted, got, err)
		}
	}
	if got, err := Parse("localhost:7650"); err != nil || got.String() != "tandem://localhost:7650/main" {
		t.Errorf("a bare address: got %v, %v", got, err)
	}
}

func TestALinkHasItsKeysAfterTheHashAndReadsBackAsItsInvite(t *testing.T) {
	for link, invitation := range map[string]string{
		"http://127.0.0.1:7650/#main/key=k":            "tandem://127.0.0.1:7650/main/key=k",
		"https://a.test/#Zo%C3%AB%20%232/key=k/host=h": "tandems://a.test:443/Zo%C3%AB%20%232/key=k/host=h",
		"https://a.test/x/y/#main":                     "tandems://a.test:443/main/path=%2Fx%2Fy",
		"https://[::1]:80/#main/key=k/pin=" + somePin:  "tandems://[::1]:80/main/key=k/pin=" + somePin,
		"http://[::1]/#main":                           "tandem://[::1]:80/main",
	} {
		if got, err := Parse("<" + link + ">."); err != nil || got.String() != invitation {
			t.Errorf("%s was read as %v, %v", link, got, err)
		}
		if got, err := Parse(invitation); err != nil || got.Link() != link {
			t.Errorf("%s has the link %s, %v", invitation, got.Link(), err)
		}
	}
	for _, changed := range []string{"HTTPS://a.test/x#r/key=k", "https://a.test/x/%23r/key=k", "https://a.test:443/x/?from=mail#r/key=k", "https://a.test/x/index.html#r/key=k"} {
		if got, err := Parse(changed); err != nil || got.Link() != "https://a.test/x/#r/key=k" {
			t.Errorf("%s was read as %v, %v", changed, got, err)
		}
	}
}

func TestABadInviteNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"  ":                         "empty",
		"hello":                      "a host and a port",
		"tandem://a:99999/main":      "a host and a port",
		"ftp://a:1/":                 "starts with",
		"https://a:0/#main":          "not a web address",
		"https://me@a/#main":         "not a web address",
		"https://a/b,c/#main":        "not a web address",
		"tandem://a:1/main/path=b":   "damaged",
		"tandems://a:1/main/pin=AAA": "cut short",
		"tandem://a:1/%zz":           "damaged",
		strings.Repeat("a", 5000):    "at most",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyThePinnedCertificateIsTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dial := func(pins ...string) error {
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), Invite{TLS: true, Pins: pins}.TLSConfig())
		if err == nil {
			conn.Close()
		}
		return err
	}
	if err := dial(somePin, Pin(server.Certificate())); err != nil {
		t.Error(err)
	}
	if err := dial(somePin); !errors.Is(err, ErrPin) {
		t.Errorf("another pin: %v", err)
	}
	if dial() == nil {
		t.Error("a self-signed certificate was trusted with no pin")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("tandems://a:1,b:2/r/key=k/host=h/pin=" + somePin)
	f.Add("a:1//=/%41")
	f.Add("https://a/b/?c#r/key=k/path=%2Fd")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse(text)
		if err != nil || len(first.String()) > maxLength {
			return
		}
		if second, err := Parse(first.String()); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v read back as %+v, %v", first, second, err)
		}
	})
}
