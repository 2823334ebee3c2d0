package random

import (
	"io/fs"
	"testing/fstest"
)

// Headers returns a file system that holds clove/random.h, which has the
// counter-based generators in OpenCL C. Build with cl.Include(random.Headers()),
// and pass the kernel a [Stream].
func Headers() fs.FS { return fstest.MapFS{"clove/random.h": {Data: []byte(cloveHeader)}} }
