package bridge

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"math/big"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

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

// Pair serves the page and the socket over HTTPS, on any address, to bridges
// that give a new pairing code. Its self-signed certificate is kept in the
// folder dir, so that a browser warns of it only once.
func (s *Server) Pair(address, dir string) (Pairing, error) {
	certificate, err := keptCertificate(dir, time.Now(), s.config.Logger)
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
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	hosts := []string{host}
	if net.ParseIP(host).IsUnspecified() {
		hosts = localHosts()
	}
	for _, host := range hosts {
		pairing.URLs = append(pairing.URLs, "https://"+net.JoinHostPort(host, port))
	}
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return pairing, s.serve(newSniffer(listener, secure), s.handler(newDoor(pairing.Code)))
}

// localHosts lists this machine's IPv4 addresses, a home network's first, or else loopback.
func localHosts() (hosts []string) {
	interfaces, _ := net.Interfaces()
	for _, in := range interfaces {
		addresses, _ := in.Addrs()
		for _, address := range addresses {
			network, ok := address.(*net.IPNet)
			if ok && in.Flags&net.FlagRunning != 0 && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
				hosts = append(hosts, network.IP.String())
			}
		}
	}
	if len(hosts) == 0 {
		return []string{"127.0.0.1"}
	}
	// Containers and virtual machines mostly take 172, and VPNs 100.
	rank := func(host string) int {
		return -slices.IndexFunc([]string{"10.", "192.168."}, func(prefix string) bool { return strings.HasPrefix(host, prefix) })
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return hosts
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
