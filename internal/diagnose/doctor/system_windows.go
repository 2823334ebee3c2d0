package doctor

import (
	"fmt"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/clove/clove/internal/driver"
)

func readSystem() system {
	v := windows.RtlGetVersion()
	s := system{os: "windows", name: fmt.Sprintf("Windows %d.%d, build %d", v.MajorVersion, v.MinorVersion, v.BuildNumber)}
	driver.VisitDisplayAdapters(func(set windows.DevInfo, device *windows.DevInfoData) {
		text := func(property windows.SPDRP) string {
			value, _ := set.DeviceRegistryProperty(device, property)
			text, _ := value.(string)
			return text
		}
		g := gpu{name: text(windows.SPDRP_DEVICEDESC), driver: text(windows.SPDRP_SERVICE)}
		id, _ := set.DeviceInstanceID(device)
		var model uint16
		if _, err := fmt.Sscanf(strings.ToUpper(id), `PCI\VEN_%4X&DEV_%4X`, &g.vendor, &model); err == nil && g.vendor != 0 {
			g.name = pciName(g.vendor, model) + " (" + g.name + ")"
		}
		var status uint32
		if windows.CM_Get_DevNode_Status(&status, &g.problem, device.DevInst, 0) != nil || status&windows.DN_HAS_PROBLEM == 0 {
			g.problem = 0
		}
		s.gpus = append(s.gpus, g)
	})
	return s
}
