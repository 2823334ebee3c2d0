package doctor

import (
	"cmp"
	"fmt"
	"slices"
)

// hardware adds the GPUs, their drivers in the kernel and their device nodes.
func (c *chain) hardware() {
	if len(c.gpus) == 0 && c.os != "darwin" {
		c.add("GPU", OK, "the system shows none", "")
	}
	for _, g := range c.gpus {
		detail := g.name
		if g.driver != "" {
			detail += ", kernel driver " + g.driver
		}
		if g.vendor == nvidia && c.nvidiaModule != "" {
			detail += " " + c.nvidiaModule
		}
		idle := slices.Contains(c.idle, g.vendor)
		if problem, fix := c.kernelFault(g); idle && problem != "" {
			c.fault(g.vendor, "GPU", g.name+" "+problem, fix)
			continue
		}
		c.add("GPU", OK, detail, "")
		for _, n := range g.nodes {
			if n.access == usable {
				c.add("device node", OK, n.path, "")
			} else if idle {
				problem, fix := c.nodeFault(g, n)
				c.fault(g.vendor, "device node", n.path+" "+problem, fix)
			}
		}
	}
}

// kernelFault says what keeps a GPU from any program, if something does.
func (c *chain) kernelFault(g gpu) (problem, fix string) {
	const disabled = 22
	switch {
	case c.wsl && g.vendor == nvidia:
		return "has no OpenCL here: NVIDIA's driver gives WSL only CUDA",
			"Build for Windows (GOOS=windows) and run the .exe, which a WSL shell can start."
	case g.inferred:
	case g.problem == disabled:
		return "is disabled", "Enable it in Device Manager, under Display adapters."
	case g.problem != 0:
		return fmt.Sprintf("is stopped, with code %d in Device Manager", g.problem), c.install(g.vendor)
	case c.os == "windows" && (g.driver == "" || g.driver == "BasicDisplay"):
		return "has only Windows' basic display driver", c.install(g.vendor)
	case g.driver == "vfio-pci":
		return "is set aside for virtual machines (vfio-pci)", "Run in the virtual machine that has it, or take it out of vfio-pci's list of IDs and reboot."
	case g.driver == "" || g.driver == "nouveau":
		problem = "has no kernel driver"
		if g.driver != "" {
			problem = "is driven by nouveau, which NVIDIA's OpenCL does not work with"
		}
		switch {
		case c.container != "":
			return problem, "Install " + vendorNames[g.vendor] + "'s driver on the host. A container uses the host's kernel."
		case g.vendor == nvidia:
			return problem, c.install(nvidiaKernelPackage) + "\nThen reboot. With Secure Boot, the module must be signed with an enrolled key."
		}
		module := map[uint16]string{amd: "amdgpu", intel: "i915"}[g.vendor]
		return problem, "Load it, and read why it fails. A new GPU may need a newer kernel and firmware.\n  sudo modprobe " + module + "; sudo dmesg | grep " + module
	case g.driver == "radeon":
		return "has the old kernel driver radeon, which AMD's OpenCL does not work with",
			"Use Mesa's driver, with RUSTICL_ENABLE=radeonsi (or r600). " + c.install(mesaPackage)
	}
	return "", ""
}

func (c *chain) nodeFault(g gpu, n node) (problem, fix string) {
	switch {
	case n.access == forbidden:
		return "is closed to this process by its control group", cmp.Or(c.passGPU(g.vendor), "Ask the job scheduler or the service manager for the GPU: with Slurm, --gpus=1.")
	case n.access == missing && c.container != "":
		return "was not passed into the container", c.passGPU(g.vendor)
	case n.access == missing && c.wsl:
		return "does not exist", "Use WSL 2, and update it. In Windows:\n  wsl --update"
	case n.access == missing && g.vendor == nvidia:
		return "does not exist", "Make NVIDIA's nodes:\n  sudo nvidia-modprobe -u -c 0"
	case n.access == missing:
		return "does not exist", "The kernel's driver did not start the GPU for computing. Read why:\n  sudo dmesg | grep -iE 'kfd|" + g.driver + "'"
	case !n.groupMay || n.gid == 0:
		return "is for root alone", "Open it to all users. A udev rule with MODE=\"0666\" makes that last.\n  sudo chmod 666 " + n.path
	}
	problem = "belongs to the group " + n.group + ", which this process is not in"
	switch {
	case c.container == "Podman":
		return problem, "Start the container with --group-add keep-groups."
	case c.container == "Kubernetes":
		return problem, fmt.Sprintf("Add %d to supplementalGroups in the pod's securityContext.", n.gid)
	case c.container != "":
		return problem, fmt.Sprintf("Start the container with --group-add %d.", n.gid)
	case n.enrolled:
		return problem, "You have joined the group since this session began. Log out and in again."
	}
	return problem, "Join the group, then log out and in again:\n  sudo usermod -aG " + c.quote(n.group) + ` "$USER"`
}
