package e2e

import (
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/require"
)

// openDashboard signs in with the printed link. The test fails if the page then throws, or breaks its own policy.
func (a *appliance) openDashboard(b *browser) *tab {
	a.tb.Helper()
	dashboard := b.open(a.signIn)
	dashboard.waitForPageWith("Add camera")
	evaluate[any](dashboard, `window.faults = [];
		addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
		addEventListener("error", (event) => faults.push(event.message));
		addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)))`)
	a.tb.Cleanup(func() {
		if dashboard.ctx.Err() == nil {
			require.Empty(a.tb, evaluate[[]string](dashboard, "window.faults ?? []"))
		}
	})
	return dashboard
}

// activate works a control by keyboard. A click would miss if a banner came or went at that moment.
func (t *tab) activate(xpath string) {
	t.tb.Helper()
	t.waitUntil(`(() => {
		const control = document.evaluate(` + strconv.Quote(xpath) + `, document).iterateNext();
		control?.focus();
		return control && document.activeElement === control;
	})()`)
	perform(t, chromedp.KeyEvent(kb.Enter))
}

func buttonNamed(name string) string {
	return "//button[normalize-space()=" + strconv.Quote(name) + " or @aria-label=" + strconv.Quote(name) + "]"
}

// use presses the first button with this name.
func (t *tab) use(button string) {
	t.tb.Helper()
	t.activate(buttonNamed(button))
}

// useOn presses a button of the card with this name.
func (t *tab) useOn(card, button string) {
	t.tb.Helper()
	t.activate("//article[@aria-label=" + strconv.Quote(card) + "]" + buttonNamed(button))
}

// visit follows the link whose text starts with this.
func (t *tab) visit(text string) {
	t.tb.Helper()
	t.activate("//a[starts-with(normalize-space(), " + strconv.Quote(text) + ")]")
}

// waitForCard waits for the card with this name to show each text.
func (t *tab) waitForCard(card string, texts ...string) {
	t.tb.Helper()
	for _, text := range texts {
		t.waitUntil(`document.querySelector('article[aria-label=` + strconv.Quote(card) + `]')?.innerText.includes(` + strconv.Quote(text) + `)`)
	}
}

// scan reads the page's QR code with this title from the screen, as a phone would. It returns "" if it cannot.
func (t *tab) scan(title string) string {
	t.tb.Helper()
	code := `[...document.querySelectorAll(".qr")].find((code) => code.textContent === ` + strconv.Quote(title) + `)`
	t.waitUntil(code)
	evaluate[any](t, code+`.scrollIntoView({ block: "center" })`)
	box := evaluate[struct{ X, Y, Width, Height float64 }](t, code+".getBoundingClientRect().toJSON()")
	screen, err := gozxing.NewBinaryBitmapFromImage(t.screenshot())
	require.NoError(t.tb, err)
	const roundCorner = 6
	if screen, err = screen.Crop(int(box.X)+roundCorner, int(box.Y)+roundCorner, int(box.Width)-2*roundCorner, int(box.Height)-2*roundCorner); err != nil {
		return ""
	}
	result, err := qrcode.NewQRCodeReader().Decode(screen, nil)
	if err != nil {
		// The reader's search is misled by some valid codes, and ours hold random tokens. This reads the grid as it lies.
		result, err = qrcode.NewQRCodeReader().Decode(screen, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	}
	if err != nil {
		return ""
	}
	return result.GetText()
}

func (t *tab) waitForJoinCode(link string) {
	t.tb.Helper()
	waitFor(t.tb, "a QR code of "+link, func() bool { return t.scan("QR code of the join link") == link })
}

// submit fills in one field of the open dialog, and presses its main button.
func (t *tab) submit(field, text string) {
	t.tb.Helper()
	perform(t, chromedp.SendKeys(chromedp.CSS("dialog[open] [name="+field+"]"), text))
	perform(t, chromedp.Click(chromedp.CSS("dialog[open] [type=submit]")))
}

// confirm agrees to what the open dialog asks, and waits until that is done.
func (t *tab) confirm() {
	t.tb.Helper()
	perform(t, chromedp.Click(chromedp.CSS("dialog[open] [type=submit]")))
	t.waitUntil(`!document.querySelector("dialog[open]")`)
}

// waitForPageWith is waitForText while one page gives way to another, when a script may fail to run.
func (t *tab) waitForPageWith(text string) {
	t.tb.Helper()
	waitFor(t.tb, text, func() bool {
		shown, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return err == nil && strings.Contains(shown, text)
	})
}
