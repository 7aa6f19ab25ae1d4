//go:build full

package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
)

func startNATS(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.Port, options.NoLog, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, true
	options.JetStream, options.StoreDir = true, t.TempDir()
	nats, err := server.NewServer(options)
	check(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(await.Patience) {
		t.Fatal("NATS did not start")
	}
	return nats
}

func TestFullARefusedPasswordIsNamedAndSavingResumes(t *testing.T) {
	t.Parallel()
	options := &server.Options{Username: "relay", Password: "right"}
	nats := startNATS(t, options)
	setPassword := func(password string) {
		options = options.Clone()
		options.Password = password
		check(t, nats.ReloadOptions(options))
	}
	c := cluster{newProcess(t, "home", freeAddresses(t, 1)[0], "--nats", "nats://relay:right@"+nats.Addr().String())}
	c.start()
	makeDen(t, c).join(c[0])
	setPassword("other")
	time.Sleep(3 * time.Second)
	c[0].reports("uthorization")
	setPassword("right")
	c[0].reports("ok\n")
	c.awaitSave(t)
}

// documentedSubjects returns those that docs/relay.md says a relay must be allowed.
func documentedSubjects(t *testing.T, verb string) []string {
	docs, err := os.ReadFile("../../../docs/relay.md")
	check(t, err)
	line := regexp.MustCompile(`--allow-` + verb + ` '(.*?)'`).FindSubmatch(docs)
	if line == nil {
		t.Fatal("the docs give no subjects for", verb)
	}
	return strings.Split(string(line[1]), ",")
}

// operatedNATS runs a server as nsc sets one up, with a certificate that nobody vouches
// for. It returns the flags for a relay that may publish to these subjects.
func operatedNATS(t *testing.T, publish []string) []string {
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		key, err := create()
		check(t, err)
		public, _ := key.PublicKey()
		return key, public
	}
	sign := func(claims jwt.Claims, issuer nkeys.KeyPair) string {
		token, err := claims.Encode(issuer)
		check(t, err)
		return token
	}
	operator, operatorID := pair(nkeys.CreateOperator)
	_, systemID := pair(nkeys.CreateAccount)
	account, accountID := pair(nkeys.CreateAccount)
	user, userID := pair(nkeys.CreateUser)
	accountClaims, userClaims, resolver := jwt.NewAccountClaims(accountID), jwt.NewUserClaims(userID), new(server.MemAccResolver)
	accountClaims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, Streams: -1, Consumer: -1}
	userClaims.Pub.Allow, userClaims.Sub.Allow = publish, documentedSubjects(t, "sub")
	check(t, resolver.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	check(t, resolver.Store(accountID, sign(accountClaims, operator)))
	seed, _ := user.Seed()
	credentials, err := jwt.FormatUserConfig(sign(userClaims, account), seed)
	check(t, err)

	// This server is made only for its certificate, which is for 127.0.0.1 and is its own authority.
	web := httptest.NewTLSServer(nil)
	web.Close()
	nats := startNATS(t, &server.Options{
		TrustedKeys: []string{operatorID}, SystemAccount: systemID, AccountResolver: resolver,
		TLS: true, TLSConfig: &tls.Config{Certificates: web.TLS.Certificates, MinVersion: tls.VersionTLS12},
	})
	creds, ca := filepath.Join(t.TempDir(), "relay.creds"), filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(creds, credentials, 0o600))
	check(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	return []string{"--nats", "tls://" + nats.Addr().String(), "--nats-creds", creds, "--nats-ca", ca}
}

func TestFullCredentialsAPrivateCAAndTheDocumentedPermissionsAreEnough(t *testing.T) {
	t.Parallel()
	flags, addresses := operatedNATS(t, documentedSubjects(t, "pub")), freeAddresses(t, 2)
	c := cluster{newProcess(t, "a", addresses[0], flags...), newProcess(t, "b", addresses[1], flags...)}
	c.start()
	d := makeDen(t, c)
	spare, err := client.CreateRoom(t.Context(), c[1].invite, client.RoomOptions{Name: "spare"})
	check(t, err)
	check(t, client.CloseRoom(t.Context(), spare))
	for _, relay := range c {
		relay.end(syscall.SIGKILL)
	}
	c.start()
	d.kept(c[1])
	for _, relay := range c {
		if log, _ := os.ReadFile(relay.log); strings.Contains(string(log), "Violation") {
			t.Errorf("%s was denied a subject", relay.site)
		}
	}
}

func TestFullAMissingPermissionIsNamed(t *testing.T) {
	t.Parallel()
	flags := operatedNATS(t, slices.DeleteFunc(documentedSubjects(t, "pub"), func(subject string) bool { return subject == "$KV.tandem.>" }))
	relay := newProcess(t, "home", freeAddresses(t, 1)[0], flags...)
	relay.start()
	await.Until(t, "the log to name the subject", func() bool {
		log, _ := os.ReadFile(relay.log)
		return strings.Contains(string(log), "$KV.tandem.")
	})
	relay.reports(`Publish to "$KV.tandem.`)
}
