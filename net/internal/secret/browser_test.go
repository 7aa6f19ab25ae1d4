package secret

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheCertificateIsKeptUntilItIsDamagedOrExpires(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "new", "kept.pem"), time.Now()
	get := func(now time.Time) []byte {
		certificate, err := BrowserCertificate(path, now, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		return certificate.Certificate[0]
	}
	first := get(now)
	if !bytes.Equal(first, get(now.Add(100*day))) {
		t.Error("it was not kept")
	}
	if bytes.Equal(first, get(now.Add(certificateLife))) {
		t.Error("it was kept past its end")
	}
	if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if replaced := get(now); !bytes.Equal(replaced, get(now)) {
		t.Error("a damaged one's replacement was not kept")
	}
}
