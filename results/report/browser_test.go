package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/results"
)

func startBrowser(t testing.TB) context.Context {
	names := []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skip("no Chromium: install it, or set CHROMIUM to its path")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.DisableGPU,
		chromedp.WindowSize(1400, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // root has no sandbox
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func writePage(t testing.TB, r Report) string {
	html, err := r.HTML()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, replace.File(path, html))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func evaluate[T any](ctx context.Context, t testing.TB, script string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	require.NoError(t, err, script)
	return value
}

// chartsShown counts the canvases of the visible view that hold a chart with data.
const chartsShown = `[...document.querySelectorAll("section:not([hidden]) canvas")].filter(c => Chart.getChart(c)?.data.datasets[0].data.length).length`

func TestPageInABrowser(t *testing.T) {
	ctx := startBrowser(t)
	address := writePage(t, Report{Runs: []*results.Run{skewedRun()}, History: longHistory()})
	console, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	open := func(anchor string) {
		require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS(`nav a[href="#`+anchor+`"]`)), chromedp.WaitVisible(chromedp.CSS("#"+anchor))))
	}

	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(address)))
	assert.Equal(t, 1, evaluate[int](ctx, t, chartsShown))

	open("run0-0")
	assert.Equal(t, 3, evaluate[int](ctx, t, chartsShown), "sizes before and after, and the timeline")
	assert.Equal(t, "SELECT '"+hostile+"'", evaluate[string](ctx, t, `document.querySelector("#run0-0 .sql").textContent`))
	assert.Contains(t, evaluate[string](ctx, t, `document.querySelector("#run0-0 .added").textContent`), "skew=true")
	open("run0-profile")

	open("history0")
	assert.Equal(t, []int{1000, 200}, evaluate[[]int](ctx, t, `{
		const [cases, figures] = document.querySelectorAll("#history0 select");
		cases.value = "q0"; figures.value = "tasks"; figures.dispatchEvent(new Event("change"));
		const marks = Chart.getChart(document.querySelector("#history0 canvas")).data.datasets[0].data;
		[marks.length, marks[700]]
	}`))

	const background = `getComputedStyle(document.body).backgroundColor`
	before := evaluate[string](ctx, t, background)
	require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("#theme"))))
	assert.NotEqual(t, before, evaluate[string](ctx, t, background))
	assert.False(t, evaluate[bool](ctx, t, `"injected" in window || document.images.length > 0`))

	// A message and a request of the test's own mark the end of the page's.
	evaluate[chromedp.Void](ctx, t, `console.log("end")`)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(address+"?end")))
	for message, err := range console {
		require.NoError(t, err)
		if assert.Equal(t, "end", message.Text) {
			break
		}
	}
	for request, err := range requests {
		require.NoError(t, err)
		if request.Request.URL == address+"?end" {
			break
		}
		assert.Contains(t, []string{address, "data:,"}, request.Request.URL)
	}
}

// BenchmarkOpenLongHistory times loading a page of 1,000 commits until its chart is drawn.
func BenchmarkOpenLongHistory(b *testing.B) {
	ctx := startBrowser(b)
	address := writePage(b, Report{History: longHistory()})
	require.NoError(b, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	for b.Loop() {
		require.NoError(b, chromedp.Do(ctx, chromedp.Navigate(address)))
		require.Equal(b, 1, evaluate[int](ctx, b, chartsShown))
	}
}
