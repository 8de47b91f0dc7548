package expr

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("rewrite", false, "write the tables of docs/functions.md again")

const (
	manualPath = "../../docs/functions.md"
	// tablesMark ends the part of the page that is written by hand.
	tablesMark = "<!-- go test ./engine/expr -rewrite writes the rest of this page from the function table. -->\n"
)

// manualRow leaves out a result that the entry's resolve decides, which its doc then describes.
func manualRow(f *function) string {
	s := parseSignature(f.signature)
	form := s.name + f.signature[strings.IndexByte(f.signature, '('):strings.LastIndexByte(f.signature, ')')+1]
	doc, result := f.doc, s.result
	if aliases := signatureNames(f.signature)[1:]; len(aliases) > 0 {
		doc += " Also `" + strings.Join(aliases, "`, `") + "`."
	}
	if result == anyClass || result == numericClass {
		result = ""
	} else {
		result = "`" + result + "`"
	}
	escape := strings.NewReplacer("|", `\|`).Replace
	return fmt.Sprintf("| `%s` | %s | %s |\n", escape(form), result, escape(doc))
}

func TestManualIsCurrent(t *testing.T) {
	page, err := os.ReadFile(manualPath)
	require.NoError(t, err)
	intro, _, found := strings.Cut(string(page), tablesMark)
	require.True(t, found)
	want := intro + tablesMark
	for _, family := range families() {
		if family.title == internalFamily {
			continue
		}
		want += "\n## " + family.title + "\n\n| Function | Result | Meaning |\n|---|---|---|\n"
		for _, f := range family.functions {
			assert.NotEmpty(t, f.doc, f.signature)
			want += manualRow(&f)
		}
	}
	if *rewrite {
		require.NoError(t, os.WriteFile(manualPath, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(page), "run go test ./engine/expr -rewrite")
}
