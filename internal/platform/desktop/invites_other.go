//go:build !windows && !darwin

package desktop

// HandleInvites has the system open tandem:// and tandems:// with Tandem. Here install.sh
// has seen to that, and an invite comes as an argument, so nothing comes on the channel.
func HandleInvites() <-chan string { return nil }
