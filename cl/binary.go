package cl

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/cdecl"
)

// A driver's binary names typedefs and structs at best, and Intel's has no parameters at all.
// So Clove adds a last line, which is a comment in PTX: this mark, and the kernels' signatures
// as JSON in base 64. Users store binaries, so later versions must read it.
const signatureMark = "\n// clove-kernels-1 "

// Binaries returns the program for each of the context's devices, for [Context.BuildBinary]:
// the driver's own form, and a last line with the kernels' declarations. NVIDIA's is PTX text.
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
		text, err := json.Marshal(signatures)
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
	var signatures map[string]signature
	text, err := base64.StdEncoding.AppendDecode(nil, binary[at+len(signatureMark):])
	sound := err == nil && json.Unmarshal(text, &signatures) == nil
	for _, s := range signatures {
		sound = sound && len(s.Types) == len(s.Params) && !slices.ContainsFunc(s.Types, func(t cdecl.Type) bool { return !t.Valid() })
	}
	if !sound {
		return nil, nil, refuseAs(InvalidBinary, "Context.BuildBinary", "the declarations at the end of the binary are damaged; build from source")
	}
	return binary[:at], signatures, nil
}
