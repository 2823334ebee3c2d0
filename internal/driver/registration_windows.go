package driver

import (
	"errors"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

var loaderVariables = []string{"OCL_ICD_FILENAMES"}

const vendorsKey = `SOFTWARE\Khronos\OpenCL\Vendors`

// SystemRegister is where the system's drivers are registered.
var SystemRegister = "the registry"

// KnownDrivers is empty: a driver lies in a folder whose name only the registry has.
var KnownDrivers []Known

// The classes of devices whose drivers register OpenCL in their own keys.
var (
	displayClass   = windows.GUID{Data1: 0x4d36e968, Data2: 0xe325, Data3: 0x11ce, Data4: [8]byte{0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}}
	componentClass = windows.GUID{Data1: 0x5c4c3332, Data2: 0x344d, Data3: 0x483c, Data4: [8]byte{0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}}
)

func registered(func(string) string) []Registration {
	var list []Registration
	add := func(set windows.DevInfo, device *windows.DevInfoData) {
		if handle, err := set.OpenDevRegKey(device, windows.DICS_FLAG_GLOBAL, 0, windows.DIREG_DRV, windows.KEY_QUERY_VALUE); err == nil {
			key := registry.Key(handle)
			defer key.Close()
			list = append(list, readDriverKey(key)...)
		}
	}
	VisitDisplayAdapters(add)
	visitDevices(&componentClass, add)
	return append(list, readVendorsKey(registry.LOCAL_MACHINE, vendorsKey)...)
}

// VisitDisplayAdapters calls visit for each one that is present. The registry alone would
// also give those that were taken out.
func VisitDisplayAdapters(visit func(windows.DevInfo, *windows.DevInfoData)) {
	visitDevices(&displayClass, visit)
}

func visitDevices(class *windows.GUID, visit func(windows.DevInfo, *windows.DevInfoData)) {
	set, err := windows.SetupDiGetClassDevsEx(class, "", 0, windows.DIGCF_PRESENT, 0, "")
	if err != nil {
		return
	}
	defer set.Close()
	for i := 0; ; i++ {
		device, err := set.EnumDeviceInfo(i)
		if err != nil {
			return
		}
		visit(set, device)
	}
}

func readDriverKey(key registry.Key) []Registration {
	const value = "OpenCLDriverName"
	libraries, _, _ := key.GetStringsValue(value)
	if library, _, err := key.GetStringValue(value); err == nil {
		libraries = []string{library}
	}
	name, _, _ := key.GetStringValue("DriverDesc")
	var list []Registration
	for _, library := range libraries {
		list = append(list, Registration{Source: value + " of " + name, Library: library})
	}
	return list
}

// readVendorsKey reads values whose names are libraries, and whose data is the number 0.
func readVendorsKey(root registry.Key, path string) []Registration {
	source := `HKLM\` + path
	key, err := registry.OpenKey(root, path, registry.QUERY_VALUE)
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	if err != nil {
		return []Registration{{Source: source, Err: err}}
	}
	defer key.Close()
	libraries, err := key.ReadValueNames(0)
	if err != nil {
		return []Registration{{Source: source, Err: err}}
	}
	var list []Registration
	for _, library := range libraries {
		r := Registration{Source: source, Library: library}
		if data, kind, err := key.GetIntegerValue(library); err != nil || kind != registry.DWORD || data != 0 {
			r.Err = ErrDisabled
		}
		if library != "" {
			list = append(list, r)
		}
	}
	return list
}
