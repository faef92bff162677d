package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
)

// format is the version of everything that is stored: the header, the sealing and the spelling of paths.
const format = 1

// header is the root's data, and the only data in clear.
type header struct {
	Format int `json:"format"`
	// Proof is an empty sealed message, which only the right secret opens.
	Proof []byte `json:"proof"`
}

// vault holds what is derived from the secret.
type vault struct {
	aead cipher.AEAD
	// password signs in to ZooKeeper, which sees it. It says nothing about the key.
	password string
}

func newVault(secret []byte) (*vault, error) {
	if len(secret) != SecretSize {
		return nil, fmt.Errorf("the store's secret has %d bytes and needs %d", len(secret), SecretSize)
	}
	key, keyErr := hkdf.Key(sha256.New, secret, nil, "mobilestorm store entries", 32)
	password, passwordErr := hkdf.Key(sha256.New, secret, nil, "mobilestorm zookeeper digest", 32)
	if err := errors.Join(keyErr, passwordErr); err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &vault{aead: aead, password: hex.EncodeToString(password)}, nil
}

// seal encrypts data and binds it to its path, so that one entry cannot be passed off as another.
func (v *vault) seal(path string, data []byte) []byte {
	return v.aead.Seal(nil, nil, data, []byte(path))
}

func (v *vault) open(path string, sealed []byte) ([]byte, error) {
	data, err := v.aead.Open(nil, nil, sealed, []byte(path))
	if err != nil {
		return nil, fmt.Errorf("the entry %q is damaged, or was not written by Mobile Storm", path)
	}
	return data, nil
}

func (v *vault) newHeader() ([]byte, error) {
	return json.Marshal(header{Format: format, Proof: v.seal("", nil)})
}

// checkHeader reports whether this program, with this secret, may use the store that has the given header.
func (v *vault) checkHeader(data []byte) error {
	var found header
	// A newer format may give the other fields new types, which still leaves Format readable.
	err := json.Unmarshal(data, &found)
	if found.Format > format {
		return fmt.Errorf("%w: it has format %d and this program reads up to %d, so upgrade it", ErrNewerFormat, found.Format, format)
	}
	if err != nil || found.Format < 1 {
		return errForeign
	}
	if _, err := v.open("", found.Proof); err != nil {
		return ErrWrongSecret
	}
	return nil
}

var errForeign = errors.New("it is damaged, or is not a Mobile Storm store")
