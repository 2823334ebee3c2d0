package child

import "syscall"

// dieWithParent covers a child that is too damaged to see its standard input close.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
