package portmap

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/huin/goupnp"
	"github.com/huin/goupnp/soap"
	"github.com/jackpal/gateway"
	natpmp "github.com/jackpal/go-nat-pmp"
)

// natPMPWithin covers three tries, since the first waits 250 ms and each next one twice as long.
const natPMPWithin = time.Second

// natPMP follows RFC 6886. Its library takes no context, so each call has a time limit of its own.
type natPMP struct{ *natpmp.Client }

// findNATPMP asks the default gateway. One that answers with a failure is left to UPnP, which says more.
func findNATPMP(context.Context) []router {
	address, err := gateway.DiscoverGateway()
	if err != nil {
		return nil
	}
	r := natPMP{natpmp.NewClientWithTimeout(address, natPMPWithin)}
	if _, err := r.GetExternalAddress(); err != nil {
		return nil
	}
	return []router{r}
}

func (r natPMP) address(context.Context) (netip.Addr, error) {
	got, err := r.GetExternalAddress()
	if err != nil {
		return netip.Addr{}, err
	}
	return netip.AddrFrom4(got.ExternalIPAddress), nil
}

func (r natPMP) add(_ context.Context, protocol string, inner, outer uint16) (uint16, error) {
	got, err := r.AddPortMapping(strings.ToLower(protocol), int(inner), int(outer), int(lease.Seconds()))
	if err != nil {
		return 0, err
	}
	return got.MappedExternalPort, nil
}

func (r natPMP) remove(_ context.Context, protocol string, inner, _ uint16) {
	_, _ = r.AddPortMapping(strings.ToLower(protocol), int(inner), 0, 0) // If this is lost, the lease ends it.
}

// upnp is an Internet Gateway Device's connection. All three kinds have the same actions.
type upnp struct{ goupnp.ServiceClient }

var connectionKinds = []string{"WANIPConnection:2", "WANIPConnection:1", "WANPPPConnection:1"}

// A router is never behind a web proxy.
var direct = http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func init() { goupnp.HTTPClientDefault = &direct }

func findUPnP(ctx context.Context) []router {
	found := make([][]router, len(connectionKinds))
	var searches sync.WaitGroup
	for i, kind := range connectionKinds {
		searches.Go(func() {
			// What fails here is a device that is no router, or a machine with no network.
			services, _, _ := goupnp.NewServiceClientsCtx(ctx, "urn:schemas-upnp-org:service:"+kind)
			for _, service := range services {
				service.SOAPClient.HTTPClient = direct
				found[i] = append(found[i], upnp{service})
			}
		})
	}
	searches.Wait()
	return slices.Concat(found...)
}

func (r upnp) ask(ctx context.Context, action string, in, out any) error {
	return r.SOAPClient.PerformActionCtx(ctx, r.Service.ServiceType, action, in, out)
}

func (r upnp) address(ctx context.Context) (netip.Addr, error) {
	var got struct{ NewExternalIPAddress string }
	err := r.ask(ctx, "GetExternalIPAddress", nil, &got)
	if errors.As(err, new(*soap.SOAPFaultError)) {
		// Some routers refuse to name an address that is not public, and others name an empty one.
		err = nil
	}
	address, _ := netip.ParseAddr(strings.TrimSpace(got.NewExternalIPAddress))
	return address, err
}

func (r upnp) add(ctx context.Context, protocol string, inner, outer uint16) (uint16, error) {
	const onlyPermanentLeases = 725
	own, err := r.ownAddress(ctx)
	if err != nil {
		return 0, err
	}
	for _, seconds := range []int{int(lease.Seconds()), 0} {
		err = r.ask(ctx, "AddPortMapping", &struct {
			NewRemoteHost, NewExternalPort, NewProtocol, NewInternalPort, NewInternalClient, NewEnabled, NewPortMappingDescription, NewLeaseDuration string
		}{"", strconv.Itoa(int(outer)), protocol, strconv.Itoa(int(inner)), own, "1", "Tandem", strconv.Itoa(seconds)}, nil)
		fault, refused := errors.AsType[*soap.SOAPFaultError](err)
		if !refused {
			break
		}
		if err = errors.New(fault.Detail.UPnPError.ErrorDescription); fault.Detail.UPnPError.Errorcode != onlyPermanentLeases {
			break
		}
	}
	return outer, err
}

// ownAddress is the one by which this machine reaches the router now. Finding it sends nothing.
func (r upnp) ownAddress(ctx context.Context) (string, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp4", net.JoinHostPort(r.Location.Hostname(), "1900"))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	own, _, err := net.SplitHostPort(conn.LocalAddr().String())
	return own, err
}

func (r upnp) remove(ctx context.Context, protocol string, _, outer uint16) {
	// If this fails, the lease ends it.
	_ = r.ask(ctx, "DeletePortMapping", &struct{ NewRemoteHost, NewExternalPort, NewProtocol string }{"", strconv.Itoa(int(outer)), protocol}, nil)
}
