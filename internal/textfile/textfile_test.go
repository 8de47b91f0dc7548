package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"é\nb\n", "\uFEFFé\r\nb\r\n", "é\rb\r", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00"} {
		text, err := Decode("f", strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, "é\nb\n", text)
	}
}

func TestOtherEncodingsAreRefusedAtTheirLine(t *testing.T) {
	_, err := Decode("f", strings.NewReader("a\n\xe9\n"))
	require.ErrorContains(t, err, "f:2: this is not UTF-8")
}
