package expr

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, from ...string) (text string) {
		for range random.IntN(most) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	asRegexp := strings.NewReplacer(`\_`, "_", "%", ".*", "_", ".")
	for range 2000 {
		pattern := draw(7, "a", "a", "b", "é", "%", "%", "_", "_", `\_`)
		like, err := compileLike(pattern, '\\')
		require.NoError(t, err)
		re := regexp.MustCompile("(?s)^" + asRegexp.Replace(pattern) + "$")
		for range 30 {
			s := draw(8, "a", "a", "a", "b", "é", "😀", "_", "\n")
			require.Equal(t, re.MatchString(s), like.matches(s), "%q LIKE %q", s, pattern)
		}
	}
}
