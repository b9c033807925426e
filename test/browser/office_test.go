//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/cli/client"
	"github.com/hanbeon/hanbeon/internal/dev/sandbox/control"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/platform/i18n"
)

const tablet = 820

// seeAtTheDesk checks a page on a phone, and then on the tablet where the story goes on.
func (b *tab) seeAtTheDesk(name, korean, english string) {
	b.t.Helper()
	for _, width := range []int64{phone, tablet} {
		b.resize(width)
		b.want("main", korean, english)
		b.shoot(name)
	}
}

// setValue sets a menu or a date, whose keystrokes differ by the browser's locale.
func (b *tab) setValue(selector, value string) {
	b.t.Helper()
	run(b, "set "+selector, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q).value = %q`, selector, value)))
}

func (s system) addFamily() {
	s.t.Helper()
	for id, details := range map[string]apitypes.CustomerRequest{
		customer: {Name: "김하나", Phone: "010-2345-6789"}, "parent-lee": {Name: "이두리", Phone: "010-7777-6789"},
	} {
		_, err := s.API.PutCustomer(s.t.Context(), id, details)
		must(s.t, err)
	}
	_, err := s.ImportCard(s.t.Context(), customer)
	must(s.t, err)
}

func TestAClerkAnswersThePhone(t *testing.T) {
	s, b := start(t, control.Toss), newTab(t, i18n.Korean, tablet)
	b.signIn(s, s.APIKey)
	b.seeAtTheDesk("home-empty", "아직 청구서가 없습니다", "")
	s.addFamily()
	s.order("maths", "3월 수학 수강료", 150_000)
	s.order("books", "교재비", 35_000)
	_, err := s.API.MarkPaid(t.Context(), s.order("english", "2월 영어 수강료", 180_000))
	must(t, err)
	_, err = s.API.PutSubscription(t.Context(), "piano", apitypes.SubscriptionRequest{CustomerID: customer, Name: "피아노 레슨", Amount: 120_000, StartsOn: pay.DayOf(time.Now()).AddDays(3)})
	must(t, err)
	b.follow("a.brand")
	b.seeAtTheDesk("home", "₩185,000", "")
	b.follow(`nav a[href$="customers"]`)
	b.seeAtTheDesk("customers", "010-7777-6789", "")
	b.follow("#add")
	b.seeAtTheDesk("customer-add", "고객번호", "")

	b.search("6789")
	b.seeAtTheDesk("search-customers", "이두리", "")
	b.until(`!location.href.includes("=6789")`)
	b.follow(`a.customer[href$="` + customer + `"]`)
	b.follow("#new-link")
	b.seeAtTheDesk("customer-link", "카드 등록 받기", "")
	b.follow("#confirm")
	b.seeAtTheDesk("customer", "₩305,000", "")
	b.choose("#link-address")
	response, err := http.Get(run(b, "copy", chromedp.Evaluate[string](`getSelection().toString().trim()`)))
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the copied link is answered %d", response.StatusCode)
	}

	b.follow("#stop-autopay")
	b.follow("#confirm")
	b.want("#done", "자동 결제를 중지했습니다", "")
	b.follow("#edit")
	b.fill("#phone", "010-12")
	b.follow("#confirm")
	b.seeAtTheDesk("customer-edit", "끝까지 적어 주세요", "")
	b.fill("#phone", "010-2345-0000")
	b.follow("#confirm")
	b.want("#link", "쓸 수 있는 링크가 없습니다", "")
	b.follow("#erase")
	b.seeAtTheDesk("customer-erase", "되돌릴 수 없고", "")
	b.choose("#understood")
	b.follow("#confirm")
	b.seeAtTheDesk("customer-erased", "개인정보를 삭제했습니다", "")
}

func TestAClerkTakesMoneyAtTheDesk(t *testing.T) {
	s, b := start(t, control.Toss), newTab(t, i18n.Korean, tablet)
	receipted := func(amount int64) {
		t.Helper()
		s.until(fmt.Sprint("the gateway's receipts are for ", amount), func() bool {
			books, err := s.Gateway.Totals(t.Context())
			return err == nil && books.Receipted == amount
		})
	}
	s.addFamily()
	s.order("maths", "3월 수학 수강료", 150_000)
	b.signIn(s, s.APIKey)
	b.search("김하나")
	b.follow("a.pay")
	b.setValue("#receipt_type", "personal")
	b.fill("#receipt_number", "010-2345-6789")
	b.seeAtTheDesk("desk-pay", "₩150,000 받았습니다", "")
	b.follow("#confirm")
	receipted(150_000)
	b.back()
	// The browser may show the form as it was typed, without asking for it again.
	b.until(`document.querySelector("#closed, #confirm")`)
	run(b, "send it again", chromedp.Evaluate[bool](`(document.querySelector("#confirm")?.click(), true)`))
	b.until(`document.querySelector("#closed")`)
	b.seeAtTheDesk("desk-again", "이미 납부된 청구서입니다", "")

	b.follow("#back")
	b.follow("#undo")
	b.fill("#reason", "다른 학생의 수강료")
	b.seeAtTheDesk("desk-undo", "없던 일로", "")
	b.follow("#confirm")
	receipted(0)
	b.seeAtTheDesk("order-unpaid", "다시 미납입니다", "")
	b.follow("#amend")
	b.seeAtTheDesk("order-amend", "청구 내용", "")
	b.follow("#back")
	b.follow("#pay")
	b.follow("#confirm")
	b.follow("#receipt")
	b.fill("#receipt_number", "010-2345-6789")
	b.seeAtTheDesk("desk-receipt", "발급 요청하기", "")
	b.follow("#confirm")
	receipted(150_000)

	b.follow("#hand-back")
	b.fill("#amount", "50,000")
	b.fill("#reason", "수업 두 번 결석")
	b.seeAtTheDesk("desk-hand-back", "₩150,000까지", "")
	b.follow("#confirm")
	receipted(100_000)
	b.seeAtTheDesk("order-desk", "모두 ₩50,000입니다", "")
}

func TestAClerkManagesASubscription(t *testing.T) {
	s, b := start(t, control.Toss), newTab(t, i18n.Korean, tablet)
	s.addFamily()
	first := pay.MonthOf(pay.DayOf(time.Now())).Add(1).Day(25)
	b.signIn(s, s.APIKey)
	b.follow(`nav a[href$="subscriptions"]`)
	b.seeAtTheDesk("subscriptions-empty", "아직 정기결제가 없습니다", "")
	b.follow("#start")
	b.follow(`a[href$="` + customer + `/subscribe"]`)
	b.fill("#name", "수학 수강료")
	b.fill("#amount", "150,000")
	b.setValue("#starts_on", string(first))
	b.seeAtTheDesk("subscription-start", "첫 결제일", "")
	b.follow("#submit")
	b.seeAtTheDesk("subscription-question", first.Start().In(pay.KST).Format("2006년 1월 2일"), "")
	b.back()
	b.until(`document.querySelector("#name").value == "수학 수강료"`)
	b.follow("#submit")
	b.want("#charges", "₩150,000", "")
	b.want("#charges", first.Start().In(pay.KST).Format("2006년 1월 2일"), "")
	b.follow("#confirm")

	b.follow("#amend")
	b.fill("#amount", "160,000")
	b.follow("#submit")
	b.want("#charges", "₩160,000", "")
	b.follow("#confirm")
	b.follow("a.skip")
	b.seeAtTheDesk("subscription-skip", "건너뛸까요?", "")
	b.follow("#confirm")
	b.seeAtTheDesk("subscription", "건너뛰는 달", "")
	b.follow("#pause")
	b.follow("#submit")
	b.seeAtTheDesk("subscription-pause", "예정된 결제가 없습니다", "")
	b.follow("#confirm")
	b.follow("#resume")
	b.follow("#confirm")
	b.follow(`nav a[href$="subscriptions"]`)
	b.seeAtTheDesk("subscriptions", "김하나", "")
	b.follow("a.subscription")
	b.follow("#cancel")
	b.seeAtTheDesk("subscription-cancel", "되돌릴 수 없습니다", "")
	b.follow("#confirm")
	all, err := s.API.Subscriptions(t.Context(), client.Query{})
	must(t, err)
	if len(all.Data) != 1 || all.Data[0].Status != pay.SubscriptionCanceled || all.Data[0].Amount != 160_000 || len(all.Data[0].SkipMonths) != 1 {
		t.Errorf("the subscriptions are %+v", all.Data)
	}
}

func TestAnOwnerAddsStaff(t *testing.T) {
	s, b, clerk := start(t, control.Toss), newTab(t, i18n.Korean, tablet), newTab(t, i18n.English, tablet)
	s.addFamily()
	order := s.order("maths", "Maths tuition, March", 150_000)
	_, err := s.API.PutSubscription(t.Context(), "piano", apitypes.SubscriptionRequest{CustomerID: customer, Name: "Piano lessons", Amount: 120_000, StartsOn: pay.DayOf(time.Now()).AddDays(3)})
	must(t, err)
	_, err = s.API.CreateLink(t.Context(), apitypes.LinkRequest{CustomerID: customer}, "")
	must(t, err)
	b.signIn(s, s.APIKey)
	b.follow(`nav a[href$="staff"]`)
	b.seeAtTheDesk("staff-empty", "아직 직원 키가 없습니다", "")
	b.follow("#add")
	b.fill("#name", "박민아")
	b.seeAtTheDesk("staff-add", "조회 전용", "")
	b.follow("#confirm")
	b.seeAtTheDesk("staff-key", "한 번만 볼 수 있습니다", "")

	clerk.signIn(s, b.text("#new-key"))
	clerk.seeAtTheDesk("home", "", "Unpaid")
	clerk.search("김하나")
	clerk.seeAtTheDesk("customer", "", "Not yet paid")
	clerk.search(order)
	clerk.follow("#pay")
	clerk.follow("#confirm")
	clerk.until(`document.querySelector("#receipt") && !document.querySelector("#undo, #hand-back, nav a[href$=staff]")`)

	b.follow("#back")
	b.seeAtTheDesk("staff", "박민아", "")
	b.follow("a.revoke")
	b.follow("#confirm")
	b.want("#done", "폐기했습니다", "")
	clerk.follow("a.brand")
	clerk.until(`document.querySelector("#key")`)
}
