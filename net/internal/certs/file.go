package certs

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// rereadEvery bounds the reads that handshakes, which need no key, can cause.
const rereadEvery = time.Second

// watch returns a function that gives the last good pair that the files held. While they are being replaced, they may not match.
func watch(file, keyFile string, logger *slog.Logger) (func() *tls.Certificate, error) {
	first, err := tls.LoadX509KeyPair(file, keyFile)
	if err != nil {
		return nil, fmt.Errorf("the certificate %s and its key %s: %w", file, keyFile, err)
	}
	var current atomic.Pointer[tls.Certificate]
	current.Store(&first)
	rereading, failing := &rate.Sometimes{Interval: rereadEvery}, false
	return func() *tls.Certificate {
		rereading.Do(func() {
			next, err := tls.LoadX509KeyPair(file, keyFile)
			switch {
			case err == nil && !bytes.Equal(current.Swap(&next).Leaf.Raw, next.Leaf.Raw):
				logger.Info("the certificate has been reloaded", "expires", next.Leaf.NotAfter)
			case err != nil && !failing:
				logger.Error("the certificate's files cannot be used, so the last good one stays", "error", err)
			}
			failing = err != nil
		})
		return current.Load()
	}, nil
}
