//go:build full

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
)

// site is a server that the test's own host reaches as relay.test, and that reaches it as acme.test.
type site struct {
	*host
	folder string
	// certificate and key are files for both names. The test and its programs trust all that is in roots.
	certificate, key, roots string
}

func newSite(t *testing.T, here *host) site {
	s := site{host: here.newHost("server"), folder: t.TempDir()}
	newCable(here, "10.0.0.1/24", s.host, "10.0.0.2/24")
	here.run("mount", "--bind", s.write(t, "hosts", "127.0.0.1 localhost\n10.0.0.1 acme.test\n10.0.0.2 relay.test\n"), "/etc/hosts")
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{DNSNames: []string{"relay.test", "acme.test"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	s.certificate, s.roots = s.write(t, "certificate.pem", text), s.write(t, "roots.pem", text)
	s.key = s.write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
	t.Setenv("SSL_CERT_FILE", s.roots)
	return s
}

func (s site) write(t *testing.T, name, text string) string {
	return writeFile(t, filepath.Join(s.folder, name), text)
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// fetch waits for a URL to answer 200 on a new connection, and returns the last response with its body.
func fetch(t *testing.T, config *tls.Config, url string) (last http.Response, body string) {
	t.Helper()
	web := http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	await.Until(t, url, func() bool {
		response, err := web.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		last, body = *response, string(text)
		return response.StatusCode == http.StatusOK
	})
	return last, body
}

func TestFullADomainGetsACertificateAndRenewsIt(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	s := newSite(t, here)
	// Its certificates last 16 s.
	here.start("env", "PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "pebble", "-config", s.write(t, "pebble.json", fmt.Sprintf(`{"pebble": {
		"listenAddress": ":14000", "managementListenAddress": ":15000", "certificate": %q, "privateKey": %q,
		"httpPort": 80, "tlsPort": 443, "certificateValidityPeriod": 16}}`, s.certificate, s.key)))
	own := &tls.Config{RootCAs: x509.NewCertPool()}
	own.RootCAs.AppendCertsFromPEM([]byte(read(s.certificate)))
	_, root := fetch(t, own, "https://acme.test:15000/roots/0")
	s.write(t, "roots.pem", read(s.roots)+root)
	const acme = "https://acme.test:14000/dir"

	lost := s.newRelay("lost", "10.0.0.2:7000", "--domain", "elsewhere.test", "--acme", acme)
	lost.start()
	await.Until(t, "the failure's cause", func() bool { return strings.Contains(read(lost.log), "cannot get a certificate") })
	lost.reports("no certificate for elsewhere.test")
	lost.end(syscall.SIGTERM)

	// On another port, it listens on 80 or 443 just for the challenge.
	for _, port := range []string{":7650", ":443"} {
		relay := s.newRelay("home", "10.0.0.2"+port, "--advertise", "relay.test"+port)
		cluster{relay}.start()
		pinned := relay.invite
		relay.end(syscall.SIGTERM)
		relay.args = append(relay.args[:len(relay.args)-2], "--domain", "relay.test", "--acme", acme)
		cluster{relay}.start()
		link := strings.TrimSpace(here.run(binary, "link", relay.invite))
		if !strings.HasPrefix(link, "https://relay.test"+strings.TrimSuffix(port, ":443")+"/#main/key=") || strings.Contains(link, "pin=") {
			t.Fatal("the link is", link)
		}
		serial := func() string {
			response, _ := fetch(t, nil, link)
			return response.TLS.PeerCertificates[0].SerialNumber.String()
		}
		first := serial()
		player, _ := enter(t, link)
		if port == ":443" {
			await.Until(t, "a renewal", func() bool { return serial() != first })
			enter(t, link)
		}
		enter(t, pinned)
		if status := player.Status(); !status.Connected || status.Reconnections > 0 {
			t.Errorf("a player was disturbed: %+v", status)
		}
		relay.end(syscall.SIGTERM)
	}
}

// fromTheManual returns the indented block of docs/hosting.md that has this text.
func fromTheManual(t *testing.T, text string) string {
	for _, block := range regexp.MustCompile(`(?m)(^    .*\n)+`).FindAllString(read("../../../docs/hosting.md"), -1) {
		if strings.Contains(block, text) {
			return block
		}
	}
	t.Fatal("the manual has no block with", text)
	return ""
}

func TestFullARelayWorksUnderAPathBehindAProxy(t *testing.T) {
	for name, start := range map[string]func(t *testing.T, s site) (log string){
		"nginx": func(t *testing.T, s site) string {
			return s.start("nginx", "-e", "stderr", "-c", s.write(t, "nginx.conf", fmt.Sprintf(`daemon off; master_process off; user root; pid %[1]s/pid; events {}
				http { access_log /dev/stderr; client_body_temp_path %[1]s; proxy_temp_path %[1]s; fastcgi_temp_path %[1]s; uwsgi_temp_path %[1]s; scgi_temp_path %[1]s;
				server { listen 443 ssl; ssl_certificate %s; ssl_certificate_key %s; %s } }`, s.folder, s.certificate, s.key, fromTheManual(t, "proxy_pass"))))
		},
		"caddy": func(t *testing.T, s site) string {
			site := strings.Replace(fromTheManual(t, "reverse_proxy"), "example.com {", fmt.Sprintf("relay.test {\ntls %s %s", s.certificate, s.key), 1)
			return s.start("env", "XDG_DATA_HOME="+s.folder, "XDG_CONFIG_HOME="+s.folder, "caddy", "run", "--config", s.write(t, "Caddyfile", "{\nadmin off\n}\n"+site))
		},
	} {
		t.Run(name, func(t *testing.T) {
			here := isolate(t)
			if here == nil {
				return
			}
			s := newSite(t, here)
			relay := s.newRelay("home", "0.0.0.0:7650", "--public-url", "https://relay.test/tandem", "--trusted-proxy", "127.0.0.1", "--host-invite", "--log-level", "debug")
			cluster{relay}.start()
			proxyLog, link := start(t, s), strings.TrimSpace(here.run(binary, "link", relay.invite))
			response, page := fetch(t, nil, "https://relay.test/tandem")
			if !strings.HasPrefix(link, response.Request.URL.String()+"#main/key=") || !strings.Contains(page, "<script") || response.Header.Get("Content-Security-Policy") == "" {
				t.Errorf("for the link %s, %s gave %v", link, response.Request.URL, response.Header)
			}

			den, err := client.CreateRoom(t.Context(), link, client.RoomOptions{Name: "den"})
			check(t, err)
			sites, err := client.Sites(t.Context(), den)
			if err != nil || sites[0].Err != nil {
				t.Fatal(sites, err)
			}
			party := startParty(t, []string{sites[0].Invite, den})
			await.Until(t, "datagrams", func() bool { return party.crowd.Bots()[0].Client.Status().Transport == client.Datagram })
			file := blob(1, 1<<20+1)
			addBlob(t, party.player(0), file)
			fetchBlob(t, file, party.player(1))
			party.crowd.Close()
			if _, err := client.Join(t.Context(), link+"/key=WRONGKEY", client.Options{Name: "eve"}); err == nil {
				t.Error("a wrong key was taken")
			}
			await.Until(t, "the guest's own address in the log", func() bool { return strings.Contains(read(relay.log), `from=10.0.0.1 reason=wrong-key`) })
			for _, key := range regexp.MustCompile(`(?:key|host)=(\w+)`).FindAllStringSubmatch(link+" "+den+" key=WRONGKEY", -1) {
				if strings.Contains(read(relay.log)+read(proxyLog), key[1]) {
					t.Errorf("%s is in a log", key[0])
				}
			}
		})
	}
}

func TestFullAPlayerWithNoRouteJoinsThroughTheirWebProxy(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	s, office := newSite(t, here), here.newHost("office")
	newCable(here, "10.0.1.1/24", office, "10.0.1.2/24")
	relay := s.newRelay("home", "10.0.0.2:7650")
	cluster{relay}.start()
	listener, err := net.Listen("tcp", "10.0.1.1:3128")
	check(t, err)
	defer listener.Close()
	var tunnels atomic.Int32
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect || r.Host != relay.address || r.Header.Get("Proxy-Authorization") != "Basic bWU6aHVudGVyMg==" {
				w.WriteHeader(http.StatusProxyAuthRequired)
				return
			}
			far, err := net.Dial("tcp", relay.address)
			if err != nil {
				return
			}
			defer far.Close()
			near, _, _ := http.NewResponseController(w).Hijack()
			defer near.Close()
			tunnels.Add(1)
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}))
	}()
	join := func(proxy string) string {
		return office.start("env", "TANDEM_HOME="+t.TempDir(), "NO_PROXY=", "no_proxy=", "HTTPS_PROXY="+proxy, binary, "join", relay.invite, "--headless")
	}
	player, refused := join("http://me:hunter2@10.0.1.1:3128"), join("http://me:hunter3@10.0.1.1:3128")
	await.Until(t, "a hash", func() bool { return strings.Contains(read(player), `"hash"`) })
	await.Until(t, "the refusal", func() bool { return strings.Contains(read(refused), "through the proxy 10.0.1.1:3128") })
	if tunnels.Load() == 0 || strings.Contains(read(refused), "hunter") {
		t.Errorf("after %d tunnels, the refusal is: %s", tunnels.Load(), read(refused))
	}
}
