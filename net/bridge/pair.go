package bridge

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"math/big"
	"net"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem-vr/tandem/net/internal/lan"
	"github.com/tandem-vr/tandem/net/internal/secret"
	"github.com/tandem-vr/tandem/net/internal/sniff"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

const (
	// One address has a few guesses and then one a minute. All together have too
	// few to try a hundredth of the codes in a day.
	guessesEach, guessesInAll = 5, 20
	guessAgain, anyGuessAgain = time.Minute, 10 * time.Second
	mostGuessers              = 1024
)

var (
	errNeedCode  = wire.Refuse("need-code", "enter the pairing code that Tandem shows")
	errWrongCode = wire.Refuse("wrong-code", "that is not the pairing code that Tandem shows")
	errGuessing  = wire.Refuse("too-many-guesses", "too many wrong codes; wait a minute and try again")
)

// Pairing is how a headset on the network reaches a server.
type Pairing struct {
	// URLs are the page's, the likeliest first. The socket is at /bridge?code=Code.
	URLs []string
	// Code is six digits.
	Code string
}

const certificateFile = "headset.pem"

// Pair serves the page and the socket over HTTPS, on any address, to bridges
// that give a new pairing code. Its self-signed certificate is kept in the
// folder dir, so that a browser warns of it only once.
func (s *Server) Pair(address, dir string) (Pairing, error) {
	if dir != "" {
		dir = filepath.Join(dir, certificateFile)
	}
	certificate, err := secret.BrowserCertificate(dir, time.Now(), s.config.Logger)
	if err != nil {
		return Pairing{}, fmt.Errorf("making the bridge's certificate: %w", err)
	}
	code, err := rand.Int(rand.Reader, big.NewInt(1e6))
	if err != nil {
		return Pairing{}, fmt.Errorf("making a pairing code: %w", err)
	}
	listener, err := listen(address)
	if err != nil {
		return Pairing{}, err
	}
	pairing := Pairing{Code: fmt.Sprintf("%06d", code)}
	for _, address := range lan.Reachable(listener.Addr().String(), lan.Machine()) {
		pairing.URLs = append(pairing.URLs, "https://"+address)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return pairing, s.serve(sniff.Listener{Listener: listener, TLS: config}, s.handler(newDoor(pairing.Code)))
}

// door checks pairing codes, and limits guesses.
type door struct {
	code string

	mu   sync.Mutex
	all  *rate.Limiter
	each map[string]*rate.Limiter
}

func newDoor(code string) *door {
	return &door{code: code, all: rate.NewLimiter(rate.Every(anyGuessAgain), guessesInAll), each: map[string]*rate.Limiter{}}
}

// knock refuses even the right code to whoever has no guesses left, or it would be one more guess.
func (d *door) knock(address, code string) *wire.Refusal {
	if code == "" {
		return errNeedCode
	}
	host, _, _ := net.SplitHostPort(address)
	d.mu.Lock()
	defer d.mu.Unlock()
	own := d.each[host]
	if d.all.Tokens() < 1 || own != nil && own.Tokens() < 1 {
		return errGuessing
	}
	if subtle.ConstantTimeCompare([]byte(code), []byte(d.code)) == 1 {
		return nil
	}
	if own == nil {
		if len(d.each) == mostGuessers {
			clear(d.each)
		}
		own = rate.NewLimiter(rate.Every(guessAgain), guessesEach)
		d.each[host] = own
	}
	own.Allow()
	d.all.Allow()
	return errWrongCode
}
