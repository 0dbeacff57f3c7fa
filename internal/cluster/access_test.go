package cluster

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"kiln/internal/base/testtool"
)

const secret = "hunter2hunter2"

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// certify returns the files of a certificate for loopback that is its own authority.
func certify(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	form := &x509.Certificate{
		Subject: pkix.Name{CommonName: fmt.Sprintf("%.8x", public)}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	write := func(kind string, data []byte) string {
		return fileOf(t, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	return write("CERTIFICATE", sure(x509.CreateCertificate(rand.Reader, form, form, public, private))), write("PRIVATE KEY", sure(x509.MarshalPKCS8PrivateKey(private)))
}

// lets holds a server to letting a machine in if fault is empty, and else to a refusal that says so.
func lets(t *testing.T, access Access, fault string) {
	t.Helper()
	l, err := newLink(access, defaultParams)
	must(t, err)
	s, err := l.connect(func(*session) error { return nil })
	if err == nil {
		s.conn.Close()
	}
	if text := fmt.Sprint(err); (err == nil) != (fault == "") || !strings.Contains(text, fault) || strings.Contains(text, secret) {
		t.Errorf("got %v, want %q", err, fault)
	}
}

func guarded(t *testing.T, access Access) (url string, log *journal[string]) {
	log = new(journal[string])
	s, err := Serve(ServerOptions{Listen: "0", Dir: t.TempDir(), Limits: DefaultLimits, Access: access, Warn: log.add})
	must(t, err)
	t.Cleanup(func() {
		must(t, s.Close())
		if strings.Contains(fmt.Sprint(log.all()), secret) {
			t.Errorf("the server's log has a secret: %q", log.all())
		}
	})
	return s.URL, log
}

const refused = "refuses these credentials"

func TestTokensAndPasswords(t *testing.T) {
	t.Parallel()
	within := func(url, credentials string) Access {
		return Access{URL: strings.Replace(url, "//", "//"+credentials+"@", 1)}
	}
	url, log := guarded(t, Access{Token: secret + "/#"})
	lets(t, Access{URL: url, Token: secret + "/#"}, "")
	lets(t, within(url, secret+"%2F%23"), "")
	lets(t, Access{URL: url}, refused)
	lets(t, within(url, secret), refused)
	lets(t, Access{URL: url, User: secret, Password: secret}, refused)
	log.await(t, 3, func(line string) bool { return strings.Contains(line, "authentication error") })

	url, _ = guarded(t, Access{User: "ann", Password: secret})
	lets(t, Access{URL: " " + strings.TrimPrefix(url, "nats://") + "/ ", User: "ann", Password: secret}, "")
	lets(t, within(url, "ann:"+secret), "")
	lets(t, within(url, "ann:x"+secret), refused)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	own, ownKey := certify(t)
	url, _ := guarded(t, Access{Cert: cert, Key: key, Token: secret})
	lets(t, Access{URL: url, CA: cert, Token: secret}, "")
	lets(t, Access{URL: url, CA: own, Token: secret}, "is not trusted")
	lets(t, Access{URL: strings.Replace(url, "tls:", "nats:", 1), Token: secret}, "is not trusted")

	url, _ = guarded(t, Access{Cert: cert, Key: key, CA: own})
	lets(t, Access{URL: url, CA: cert, Cert: own, Key: ownKey}, "")
	lets(t, Access{URL: url, CA: cert}, "cannot be used")
	lets(t, Access{URL: url, CA: cert, Cert: cert, Key: key}, "cannot be used")

	// A token meant for TLS is not sent in the clear.
	url, _ = guarded(t, Access{Token: secret})
	lets(t, Access{URL: strings.Replace(url, "nats:", "tls:", 1), Token: secret}, "secure connection not available")
}

func TestCredentialsFilesAndNKeys(t *testing.T) {
	t.Parallel()
	operator, system, account := sure(nkeys.CreateOperator()), sure(nkeys.CreateAccount()), sure(nkeys.CreateAccount())
	user, stranger := sure(nkeys.CreateUser()), sure(nkeys.CreateAccount())
	name := func(pair nkeys.KeyPair) string { return sure(pair.PublicKey()) }
	serve := func(format string, args ...any) string {
		url, _ := natsServer(t, "-p", "-1", "-js", "-sd", t.TempDir(), "-c", fileOf(t, fmt.Appendf(nil, format, args...)))
		return url
	}
	creds := func(signer nkeys.KeyPair) string {
		return fileOf(t, sure(jwt.FormatUserConfig(sure(jwt.NewUserClaims(name(user)).Encode(signer)), sure(user.Seed()))))
	}
	// The account has less disk than the usual cache.
	claims := jwt.NewAccountClaims(name(account))
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: 100 << 20, Streams: -1, Consumer: -1}
	url := serve("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %q, %s: %q}",
		sure(jwt.NewOperatorClaims(name(operator)).Encode(operator)),
		name(system), sure(jwt.NewAccountClaims(name(system)).Encode(operator)), name(account), sure(claims.Encode(operator)))
	lets(t, Access{URL: url, Creds: creds(account)}, "")
	lets(t, Access{URL: url, Creds: fileOf(t, bytes.ReplaceAll(sure(os.ReadFile(creds(account))), []byte("\n"), []byte("\r\n")))}, "")
	lets(t, Access{URL: url, Creds: creds(stranger)}, refused)

	const needed = `["kiln.>", "$O.kiln-inputs.>", "$O.kiln-results.>", "$JS.>", "_INBOX.>"]`
	url = serve("authorization { users = [{nkey: %s, permissions: {publish: %s, subscribe: %[2]s}}] }", name(user), needed)
	lets(t, Access{URL: url, NKey: fileOf(t, sure(sure(nkeys.CreateUser()).Seed()))}, refused)
	s := &team{T: t, params: quickParams(longLease), access: Access{URL: url, NKey: fileOf(t, sure(user.Seed()))}}
	s.worker(role{})
	s.bake(newCheckout(t), remoteOnly).succeeds()
}

func TestAServerWithoutJetStreamIsNamedAsSuch(t *testing.T) {
	t.Parallel()
	url, _ := natsServer(t, "-p", "-1")
	lets(t, Access{URL: url}, "has no JetStream")
}

func TestMalformedAccessIsRefusedWithoutQuotingIt(t *testing.T) {
	all := []Access{{Creds: secret}, {Creds: fileOf(t, []byte(secret))}, {NKey: secret}, {Cert: secret, Key: secret}, {Key: secret}}
	for _, url := range []string{"http://%s@", "nats://%s/x@", "nats://%s#x@", "nats://%s?x@", "nats://ann:%s,x@", "%s,x@", "nats://%s%%@", "nats://%s x@"} {
		all = append(all, Access{URL: fmt.Sprintf(url, secret) + "127.0.0.1"})
	}
	for i, access := range all {
		if access.URL == "" {
			access.URL = "127.0.0.1"
		}
		if _, err := access.dialer(); err == nil || strings.Contains(fmt.Sprint(err, access), secret) {
			t.Errorf("case %d: %v, %v", i, err, access)
		}
	}
}

func TestOnlyLoopbackIsServedWithoutCredentials(t *testing.T) {
	for listen, open := range map[string]bool{
		"": true, "4222": true, "LocalHost:1": true, "127.0.0.1": true, "[::1]:4222": true,
		":4222": false, "0.0.0.0": false, "[::]:4222": false, "192.0.2.1:4222": false, "farm.invalid": false,
	} {
		for _, access := range []Access{{}, {Token: " "}, {Token: secret}, {User: "ann", Password: secret}} {
			_, err := ServerOptions{Listen: listen, Limits: DefaultLimits, Access: access}.natsOptions()
			if want := open || strings.Contains(access.Token+access.Password, secret); (err == nil) != want {
				t.Errorf("%q: %v", listen, err)
			}
		}
	}
}

func TestTheCommandsWorkTogetherAndTellNoSecret(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	kiln, p, kept := testtool.Kiln(t), newCheckout(t), t.TempDir()
	token := []string{"NATS_TOKEN=" + secret + "\n"}
	server := start(t, token, kiln, "serve", "--json", "--listen", "127.0.0.1:0", "--store", kept, "--tlscert", cert, "--tlskey", key, "--cache-age", "7d")
	var serving struct{ URL string }
	must(t, json.Unmarshal([]byte(server.says("serving")), &serving))
	with := func(token string) string { return strings.Replace(serving.URL, "//", "//"+token+"@", 1) }
	worker := start(t, append(token, "NATS_CA="+cert), kiln, "worker", "--cluster", serving.URL, "--threads", "1", "--name", "attic", "--cache", kept)
	worker.says("taking jobs")

	all := []*process{server, worker}
	run := func(status int, text string, args ...string) {
		t.Helper()
		command := start(t, nil, kiln, args...)
		all = append(all, command)
		if command.status() != status || !strings.Contains(strings.Join(command.all(), "\n"), text) {
			t.Errorf("%s: status %d, and %.1000q", args[0], command.status(), command.all())
		}
	}
	run(1, refused, "worker", "--cluster", with("x"+secret), "--tlsca", cert, "--cache", kept)
	run(1, refused, "bake", p.dir, "--cluster", with("x"+secret), "--tlsca", cert, "--remote-only")
	run(2, "cannot write to its cache", "worker", "--cluster", with(secret), "--tlsca", cert, "--cache", cert)
	run(2, "takes one path", "bake", p.dir, with(secret))
	run(2, "needs --cluster", "bake", p.dir, "--remote-only")
	run(2, "need --cluster", "bake", p.dir, "--tlsca", cert)
	run(0, `"machine":"attic"`, "bake", p.dir, "--cluster", with(secret), "--tlsca", cert, "--remote-only", "--json")
	p.isRight()
	for _, command := range slices.Backward(all) {
		command.kill()
		if strings.Contains(fmt.Sprint(command.all()), secret) {
			t.Errorf("%s told a secret: %.2000q", command.Args[1], command.all())
		}
	}
	for _, dir := range []string{p.dir, kept} {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
				t.Errorf("%s holds a secret", path)
			}
			return err
		}))
	}
}
