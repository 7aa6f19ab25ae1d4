package relay

import (
	"bytes"
	"context"
	"crypto/rand"
	"log/slog"

	"github.com/tandem-vr/tandem/net/internal/secret"
	"github.com/tandem-vr/tandem/net/internal/store"
)

const (
	seedFile = "identity"
	// secretFile has the same as text, to become the secret of a cluster that keeps this relay's invites.
	secretFile = "secret"
	// clusterName is the name in the certificate that relays show each other.
	clusterName = "cluster.tandem.invalid"
)

// loadSeed returns what a relay's keys and certificates are derived from: the cluster's
// secret, so that any relay honours any invite, or else random bytes in its folder.
func loadSeed(ctx context.Context, given []byte, folder *store.Folder, logger *slog.Logger) (secret.Seed, error) {
	kept, err := folder.Read(ctx, seedFile)
	switch {
	case err != nil:
		return nil, err
	case len(given) > 0:
		if len(kept) > 0 && !bytes.Equal(kept, given) {
			logger.Warn(`invites from before this relay had a secret do not work with it; to keep them, use the file "` + secretFile + `" of its data folder as the secret`)
		}
	case len(kept) == 0:
		kept = []byte(rand.Text() + rand.Text())
		err = folder.Write(ctx, seedFile, kept)
	}
	if len(kept) > 0 {
		// The relay itself never reads this, so it can start on a full disk.
		_ = folder.Publish(secretFile, string(kept))
	}
	if len(given) > 0 {
		return given, nil
	}
	return kept, err
}
