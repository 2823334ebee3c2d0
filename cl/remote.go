package cl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/driver"
)

// server returns the address of a PoCL-Remote device's server, or "" before PoCL 7.
func (d *Device) server() string {
	const serverAddress, serverPort = 0x4503, 0x4504
	q := ask(d.platform.api, driver.GetDeviceInfo, d.handle.obj.raw)
	host, err := q.text(serverAddress)
	if err != nil || host == "" {
		return ""
	}
	port, err := q.number(serverPort)
	if err != nil {
		return host
	}
	return host + ":" + strconv.Itoa(int(port))
}

// Err returns an error, [DeviceNotAvailable], if the device is remote and the connection
// to its server is lost. It does not wait for the server.
func (d *Device) Err() error {
	if lost, err := d.disconnected(); !lost {
		return err
	}
	// A server drops its client when another of that client's servers goes, so any may be the cause.
	advice, named := "the connection to the server is lost", []string{d.traits.Server}
	for _, peer := range d.platform.devices {
		if lost, _ := peer.disconnected(); lost && !slices.Contains(named, peer.traits.Server) {
			named = append(named, peer.traits.Server)
			advice += ", as is that to " + peer.traits.Server
		}
	}
	return &Error{Call: d.String(), Status: DeviceNotAvailable, Advice: advice}
}

func (d *Device) disconnected() (bool, error) {
	if d == nil || !d.traits.Remote {
		return false, nil
	}
	const available = 0x1027
	is, err := ask(d.platform.api, driver.GetDeviceInfo, d.handle.obj.raw).number(available)
	return err == nil && is == 0, err
}

// lost is to be asked after every wait. When its server goes, PoCL-Remote reports the
// commands in flight as complete, and a read that brought no data among them.
func (q *Queue) lost() error {
	if q == nil {
		return nil
	}
	return q.device.Err()
}

// missingServers returns an error if there are fewer remote devices than the environment
// asks for. PoCL then lists none of its devices, and does not say which server failed.
func missingServers(platforms []*Platform) error {
	addresses, found := driver.RemoteDevices(), 0
	for _, p := range platforms {
		for _, d := range p.devices {
			if d.traits.Remote {
				found++
			}
		}
	}
	if found >= len(addresses) {
		return nil
	}
	which := "the server of "
	if len(addresses) > 1 {
		which = "a server of "
	}
	return unreachable(which + strings.Join(addresses, ", ") +
		" cannot be reached; check that pocld runs there and has that device, and that PoCL has its remote driver here")
}

func unreachable(advice string) error {
	return &Error{Call: "PoCL-Remote", Status: DeviceNotAvailable, Advice: advice}
}
