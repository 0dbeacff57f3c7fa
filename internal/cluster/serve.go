package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"kiln/internal/base/plain"
	"kiln/internal/project"
)

// ServerOptions say where the embedded server listens, whom it lets in, and what it keeps.
type ServerOptions struct {
	Listen string // HOST:PORT, or either alone; port 0 is any that is free
	Dir    string
	Limits Limits
	// Access has what clients must give: a token, a user and a password, or a certificate that CA has
	// signed. Cert and Key are the server's own.
	Access Access
	// Warn is given the server's complaints, from any goroutine.
	Warn func(string)
}

// Server is a running NATS server.
type Server struct {
	nats *server.Server
	lock *flock.Flock
	URL  string
}

// Serve starts a server, and returns once it is ready.
func Serve(o ServerOptions) (*Server, error) {
	options, err := o.natsOptions()
	if err != nil {
		return nil, project.BadInput(err)
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, project.BadInput(err)
	}
	s := &Server{lock: flock.New(filepath.Join(o.Dir, "lock"))}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, cmp.Or(err,
			fmt.Errorf("another kiln serve is using %s: stop it, or give this one its own --store", o.Dir))
	}
	if s.nats, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	log := &serverLog{warn: o.Warn, fatal: make(chan error, 1)}
	s.nats.SetLogger(log, false, false)
	s.nats.Start()
	select {
	case err = <-log.fatal:
	default:
		err = s.openStreams(o)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.URL = "nats://" + s.nats.Addr().String()
	if options.TLSConfig != nil {
		s.URL = "tls://" + s.nats.Addr().String()
	}
	return s, nil
}

// Close stops the server, and waits until its store is written.
func (s *Server) Close() error {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	return s.lock.Unlock()
}

// natsOptions checks the options. It opens no socket.
func (o ServerOptions) natsOptions() (*server.Options, error) {
	host, port, err := splitAddress(o.Listen)
	if err != nil {
		return nil, err
	}
	a := o.Access
	address, _ := netip.ParseAddr(host) // a name is not taken for loopback
	switch {
	case o.Limits.Size < minCache:
		return nil, fmt.Errorf("--cache-size must be at least %s", plain.Bytes(minCache))
	case (a.User == "") != (a.Password == ""):
		return nil, errors.New("NATS_USER and NATS_PASSWORD go together")
	case a.Token != "" && a.User != "":
		return nil, errors.New("give NATS_TOKEN, or NATS_USER and NATS_PASSWORD, but not both")
	case a.CA != "" && a.Cert == "":
		return nil, errors.New("--tlsca needs --tlscert and --tlskey")
	case !address.IsLoopback() && strings.TrimSpace(a.Token+a.Password+a.CA) == "":
		return nil, fmt.Errorf("other machines can reach %s, so it needs credentials: "+
			"set NATS_TOKEN, or NATS_USER and NATS_PASSWORD, or give --tlsca", host)
	}
	const handshakeSeconds = 10
	options := &server.Options{
		ServerName: "kiln", Host: host, Port: cmp.Or(port, server.RANDOM_PORT), NoSigs: true,
		Authorization: a.Token, Username: a.User, Password: a.Password,
		AuthTimeout: handshakeSeconds, TLSTimeout: handshakeSeconds,
		// Each stream has its own limit. One on the server would shut out a store that had a higher one.
		JetStream: true, StoreDir: o.Dir, JetStreamMaxStore: 1 << 61, JetStreamMaxMemory: 64 << 20,
	}
	if err := a.checkPair(); err != nil || a.Cert == "" {
		return options, err
	}
	options.TLS, options.TLSVerify = true, a.CA != ""
	options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{
		CertFile: a.Cert, KeyFile: a.Key, CaFile: a.CA, Verify: a.CA != "",
	})
	return options, err
}

func splitAddress(listen string) (host string, port int, err error) {
	listen = strings.TrimSpace(listen)
	host, digits, err := net.SplitHostPort(listen)
	if _, noNumber := strconv.Atoi(listen); noNumber == nil {
		host, digits = "localhost", listen
	} else if err != nil {
		host, digits = cmp.Or(strings.Trim(listen, "[]"), "localhost"), strconv.Itoa(nats.DefaultPort)
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || strings.ContainsAny(host, "/@ ") {
		return "", 0, errors.New("--listen takes an address and a port, such as 127.0.0.1:4222")
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	return cmp.Or(host, "0.0.0.0"), int(number), nil
}

// openStreams makes the queue and the buckets, or gives those of an earlier run the new limits.
func (s *Server) openStreams(o ServerOptions) error {
	const timeout = time.Minute
	if !s.nats.ReadyForConnections(timeout) {
		return errors.New("the server did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(s.nats), nats.Timeout(timeout),
		nats.Token(o.Access.Token), nats.UserInfo(o.Access.User, o.Access.Password))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	inputs, results := bucketConfigs(o.Limits)
	for _, config := range []jetstream.StreamConfig{queueConfig, inputs, results} {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		if err == nil {
			// A worker that was waiting for the server may make it first.
			_, err = js.CreateStream(ctx, config)
			if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
				_, err = js.UpdateStream(ctx, config)
			}
		}
		cancel()
	}
	return err
}

// serverLog passes on the server's errors. It drops its debugging and its traces, which quote what clients send.
type serverLog struct {
	warn  func(string)
	fatal chan error
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Errorf(format string, args ...any) {
	// What follows these may be what a client sent: a token, in the place of a user's name or of a command.
	message := fmt.Sprintf(format, args...)
	for _, last := range []string{"authentication error", "parser ERROR"} {
		if before, _, found := strings.Cut(message, last); found {
			message = before + last
		}
	}
	l.warn(message)
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf("the server cannot start: "+format, args...):
	default:
	}
}
