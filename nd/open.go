package nd

import "github.com/clove/clove/internal/host"

// Open returns the device that a selector names.
func Open(_ string, options ...OpenOption) (*Device, error) {
	return newDevice(host.New(), "host", options)
}
