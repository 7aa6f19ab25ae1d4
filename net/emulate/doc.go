// Package emulate runs a continent on one machine: a real relay at each site of a
// topology, whose datagrams cross its links on a packet network in memory.
//
//	continent, err := emulate.Start(ctx, emulate.Config{})
//	if err != nil {
//		return err
//	}
//	defer continent.Close()
//	ctx = emulate.WithLastHop(ctx, emulate.LastHop{Delay: 3 * time.Millisecond})
//	player, err := client.Join(ctx, continent.Invite("NYC"), client.Options{Name: "ana"})
//
// [Skewed], [Metered] and [InMemory] give a client or a relay a machine of its own.
// Like a last hop, they work with any relay, emulated or not.
package emulate
