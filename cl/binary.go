package cl

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/clove/clove/internal/driver/cdecl"
)

// A driver's binary names typedefs and structs at best, and Intel's has no parameters at all.
// So Clove adds a last line, which is a comment in PTX: this mark, and a binaryNote as
// JSON in base 64. Users store binaries, so later versions must read it.
const signatureMark = "\n// clove-kernels-1 "

// A binaryNote is what Clove adds to a binary.
type binaryNote struct {
	Checksum uint32               `json:"crc32"` // of the driver's part
	Kernels  map[string]signature `json:"kernels"`
}

// Binaries returns the program for each of the context's devices, for [Context.BuildBinary]:
// the driver's own form, and a last line with a checksum and the kernels' declarations.
// NVIDIA's is PTX text, which may be edited.
func (p *Program) Binaries() ([][]byte, error) {
	o, err := p.ref().acquire("Program.Binaries", "program")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	binaries, err := p.DriverBinaries()
	if err != nil {
		return nil, err
	}
	for i, binary := range binaries {
		signatures, err := p.signatures(i)
		if err != nil {
			return nil, err
		}
		text, err := json.Marshal(binaryNote{crc32.ChecksumIEEE(binary), signatures})
		if err != nil {
			return nil, err
		}
		binaries[i] = fmt.Appendf(slices.Clip(binary), "%s%s\n", signatureMark, base64.StdEncoding.EncodeToString(text))
	}
	return binaries, nil
}

// splitBinary returns the driver's part of a binary, and the signatures, if it has them.
func splitBinary(binary []byte) ([]byte, map[string]signature, error) {
	at := bytes.LastIndex(binary, []byte(signatureMark))
	if at < 0 {
		return binary, nil, nil
	}
	var note binaryNote
	text, err := base64.StdEncoding.AppendDecode(nil, binary[at+len(signatureMark):])
	sound := err == nil && json.Unmarshal(text, &note) == nil &&
		(ptxHeader.Match(binary) || note.Checksum == crc32.ChecksumIEEE(binary[:at]))
	for _, s := range note.Kernels {
		sound = sound && len(s.Types) == len(s.Params) && !slices.ContainsFunc(s.Types, func(t cdecl.Type) bool { return !t.Valid() })
	}
	if !sound {
		return nil, nil, refuseAs(InvalidBinary, "Context.BuildBinary", "the binary is damaged; build from source")
	}
	return binary[:at], note.Kernels, nil
}
