package cluster

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
)

// Access says where a server is, and how to be let in. It holds secrets, and prints without them.
type Access struct {
	URL                   string // or several, with commas between them
	Token, User, Password string
	Creds, NKey           string // files
	CA, Cert, Key         string // PEM files
}

// FromEnvironment fills in what is not set from the variables that NATS's own tools read.
func (a Access) FromEnvironment() Access {
	for name, field := range map[string]*string{
		"NATS_TOKEN": &a.Token, "NATS_USER": &a.User, "NATS_PASSWORD": &a.Password,
		"NATS_CREDS": &a.Creds, "NATS_NKEY": &a.NKey, "NATS_CA": &a.CA, "NATS_CERT": &a.Cert, "NATS_KEY": &a.Key,
	} {
		// A variable that was filled from a file often ends in that file's line break.
		*field = cmp.Or(*field, strings.TrimRight(os.Getenv(name), "\r\n"))
	}
	return a
}

// String returns the servers' addresses.
func (a Access) String() string {
	servers, _ := a.servers()
	var names []string
	for _, server := range servers {
		names = append(names, server.Scheme+"://"+server.Host)
	}
	return strings.Join(names, ",")
}

// It does not quote the URL, since any part of one that is malformed may be a secret.
var errURL = errors.New("--cluster takes a URL such as nats://HOST:4222 or tls://HOST:4222; " +
	"a token or password with punctuation in it must be percent-encoded, or put in NATS_TOKEN or NATS_PASSWORD")

func (a Access) servers() (servers []*url.URL, err error) {
	for i, text := range strings.Split(a.URL, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			if i > 0 && strings.Contains(text, "@") {
				return nil, errURL // the comma may be part of the secret
			}
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) ||
			strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
			return nil, errURL
		}
		u.Path = ""
		servers = append(servers, u)
	}
	return servers, nil
}

// dialer checks all that can be checked without a server, and returns what connects to one.
func (a Access) dialer() (func(...nats.Option) (*nats.Conn, error), error) {
	servers, err := a.servers()
	if err != nil {
		return nil, err
	}
	var urls []string
	for _, server := range servers {
		urls = append(urls, server.String())
	}
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	trial := nats.GetDefaultOptions()
	for _, option := range options {
		if err := option(&trial); err != nil {
			return nil, err
		}
	}
	return func(more ...nats.Option) (*nats.Conn, error) {
		return nats.Connect(strings.Join(urls, ","), slices.Concat(options, more)...)
	}, nil
}

func (a Access) options() ([]nats.Option, error) {
	options := []nats.Option{nats.Token(a.Token), nats.UserInfo(a.User, a.Password)}
	if a.User != "" && a.Password == "" && a.Token == "" {
		options = []nats.Option{nats.Token(a.User)} // as the nats command takes it
	}
	if a.Creds != "" {
		if _, err := os.ReadFile(a.Creds); err != nil {
			return nil, fmt.Errorf("the credentials file cannot be read: %w", withoutPath(err))
		}
		if _, err := nats.NkeyOptionFromSeed(a.Creds); err != nil {
			return nil, errors.New("--creds takes the path of a NATS credentials file, " +
				"which holds a user's JWT and seed")
		}
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(a.NKey)
		if err != nil {
			return nil, errors.New("--nkey takes the path of a file that holds a user's seed")
		}
		options = append(options, option)
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if err := a.checkPair(); err != nil {
		return nil, err
	} else if a.Cert != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	return options, nil
}

func (a Access) checkPair() error {
	if (a.Cert == "") != (a.Key == "") {
		return errors.New("--tlscert and --tlskey go together")
	}
	if _, err := tls.LoadX509KeyPair(a.Cert, a.Key); a.Cert != "" && err != nil {
		return fmt.Errorf("--tlscert and --tlskey cannot be read: %w", withoutPath(err))
	}
	return nil
}

// withoutPath leaves a file's name out of an error, in case a secret was given in its place.
func withoutPath(err error) error {
	if inPath, ok := errors.AsType[*os.PathError](err); ok {
		return inPath.Err
	}
	return err
}
