// Package stamp fingerprints the declarations in a Go source file, and the values of tables.
//
// The generator records the fingerprints of what it translated, and a program
// compares them with its own source to find out that generated code is stale.
// A fingerprint covers tokens and clove's directives, so it survives changes to
// comments, spacing, line endings and the rest of the file.
package stamp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// DirectivePrefix starts the comments that the generator obeys.
const DirectivePrefix = "//clove:"

// SourceFile is the generated file that embeds the source of a package, so that the
// packages whose kernels use it can check their fingerprints.
const SourceFile = "clove_source.go"

// A Decl is a top-level declaration, with the directives above it.
type Decl struct {
	Sum    string
	Tokens []token.Position
}

// Scan returns the declarations of a file that compiles. After them come its imports once
// more, one by one and without tokens, under the sums that [Import] gives.
func Scan(name string, source []byte) []Decl {
	file := token.NewFileSet().AddFile(name, -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, nil, scanner.ScanComments)

	var decls, imports []Decl
	var importing bool
	var importName string
	var tokens []token.Position
	hash, depth := sha256.New(), 0
	for {
		pos, kind, text := s.Scan()
		switch kind {
		case token.EOF:
			return append(decls, imports...)
		case token.COMMENT:
			if !strings.HasPrefix(text, DirectivePrefix) {
				continue
			}
			text = strings.TrimSpace(text)
		case token.SEMICOLON:
			text = "" // it may be written or implied by the end of a line
		case token.IMPORT:
			importing, importName = true, ""
		case token.IDENT:
			importName = text
		case token.PERIOD:
			importName = "."
		case token.STRING:
			if importing {
				imports, importName = append(imports, Decl{Sum: Import(name, importName, text)}), ""
			}
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		fmt.Fprintf(hash, "%s %s\n", kind, text)
		tokens = append(tokens, file.PositionFor(pos, false))
		if kind == token.SEMICOLON && depth == 0 {
			decls = append(decls, Decl{Sum: hex.EncodeToString(hash.Sum(nil)[:8]), Tokens: tokens})
			hash.Reset()
			tokens, importing = nil, false
		}
	}
}

// Import returns the fingerprint of one import of a file. The name is empty if the import
// gives none, and the path is in its quotes.
func Import(file, name, path string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s import %s %s", filepath.Base(file), name, path))
	return hex.EncodeToString(sum[:8])
}

// Place returns text that stands for the position of a declaration's token,
// until [Resolve] replaces it.
func Place(sum string, token int) string { return fmt.Sprintf("{%s:%d}", sum, token) }

var place = regexp.MustCompile(`\{([0-9a-f]{16}):(\d+)\}`)

// Resolve replaces each [Place] in a message with a file and a line. The
// declarations are indexed by their Sum.
func Resolve(message string, decls map[string]Decl) string {
	return place.ReplaceAllStringFunc(message, func(text string) string {
		parts := place.FindStringSubmatch(text)
		tokens := decls[parts[1]].Tokens
		if i, err := strconv.Atoi(parts[2]); err == nil && i < len(tokens) {
			return fmt.Sprintf("%s:%d", tokens[i].Filename, tokens[i].Line)
		}
		return text
	})
}
