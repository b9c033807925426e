package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/cli/client"
	"github.com/hanbeon/hanbeon/internal/dev/sandbox/control"
	"github.com/hanbeon/hanbeon/internal/service/merchant"
	"github.com/hanbeon/hanbeon/test/testbed"
)

// ask types into the search box.
func (b *browser) ask(text string) page {
	return b.post("/console/find", url.Values{"token": {b.token()}, "q": {text}})
}

func TestACallerIsFoundByNameOrPhoneAndNeitherIsInAnAddress(t *testing.T) {
	b := newBed(t)
	addKim(b)
	testbed.Must(b.API.PutCustomer(t.Context(), "parent-2", apitypes.CustomerRequest{Name: "이두리", Phone: "010-7777-6789", Email: "lee@example.com"}))
	order, office := b.NewOrder(fee), signIn(b, b.APIKey)
	var visited []string
	office.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		visited = append(visited, testbed.Must(url.QueryUnescape(r.URL.String())))
		return nil
	}
	for _, text := range []string{"김하나", " 김 하나 ", "010-2345-6789", "01023456789", "+82 10 2345 6789", "０１０-２３４５-６７８９", "김하나 6789", testbed.Customer} {
		if p := office.ask(text).want(http.StatusOK, "김하나", "010-2345-6789", "₩150,000"); p.url.Path != customerPath || strings.Contains(p.find(`<title>(.*?)<`), "김하나") {
			t.Errorf("%q led to %s", text, p.url)
		}
	}
	office.ask("LEE@example.com").want(http.StatusOK, "이두리", "Nothing is owed")
	both := office.ask("6789").want(http.StatusOK, "김하나", "이두리")
	both.find(`name="q" type="search" value="(6789)"`)
	office.ask("박세리").want(http.StatusOK, "No customer or order matches").wantNo(url.QueryEscape("박세리"))
	for _, text := range append(visited, b.Log()) {
		if strings.Contains(text, "하나") || strings.Contains(text, "세리") || strings.Contains(text, "2345-6789") || strings.Contains(text, "23456789") || strings.Contains(text, "=6789") {
			t.Errorf("personal data is in %s", text)
		}
	}

	for _, path := range []string{"/console", orderPath(b.Merchant, order)} {
		office.get(path).want(http.StatusOK, "김하나")
		signIn(b, testbed.OperatorKey).get(path).want(http.StatusOK, testbed.Customer).wantNo("김하나")
	}
	for _, stranger := range []*browser{signIn(b, testbed.OperatorKey), signIn(b, b.NewMerchant(control.NewShop{Gateway: control.Toss}, false).APIKey)} {
		stranger.ask("6789").wantNo("김하나")
		stranger.back(both).want(http.StatusOK).wantNo("김하나", `value="6789"`)
	}
}

func TestACustomerIsAddedOnceAndNeverOverwritten(t *testing.T) {
	b := newBed(t)
	addKim(b)
	office := signIn(b, b.APIKey)
	form := office.get("/console/add-customer")
	office.send(form, "name", "이두리", "phone", "010-12").want(http.StatusBadRequest, "whole phone number").find(`(value="이두리")`)
	office.send(form, "name", "이두리", "customer_id", testbed.Customer).want(http.StatusConflict, "Another customer has that id")
	office.send(form, "name", "김하나", "phone", "01023456789").want(http.StatusConflict, "that name and phone already")
	for range 2 {
		office.send(form, "name", "이두리", "phone", "010-7777-0000", "receipt_type", "personal", "receipt_number", "01077770000").want(http.StatusOK, "Saved", "이두리", "Number for cash receipts")
	}
	office.send(office.back(form), "name", "박세리").want(http.StatusConflict, "already added a customer")
	if all := testbed.Must(b.API.Customers(t.Context(), client.Query{})).Data; len(all) != 2 || all[0].Name != "이두리" || all[1].Name != "김하나" {
		t.Errorf("the customers are %+v", all)
	}
}

func TestALinkIsMadeOnceAndEndsWithACorrectedPhone(t *testing.T) {
	b := newBed(t)
	addKim(b)
	b.NewOrder(fee)
	office := signIn(b, b.APIKey)
	const address = `id="link-address"[^>]*>(.*?)<`
	form := office.follow(office.get(customerPath), "new-link")
	first := office.send(form).find(address)
	if again := office.send(form).find(address); again != first {
		t.Errorf("one form made the links %s and %s", first, again)
	}
	signIn(b, staffKey(b, merchant.AccessReadOnly).APIKey).get(customerPath).want(http.StatusOK, "김하나").wantNo(first)
	b.Clock.Jump(time.Second)
	office.send(office.get(customerPath+"/link"), "cancel_earlier", "yes").wantNo(first)
	if open := testbed.Must(b.API.Links(t.Context(), client.Query{Status: "open"})).Data; len(open) != 1 || open[0].URL == first || !open[0].SaveCard {
		t.Errorf("the open links are %+v", open)
	}

	edit := office.get(customerPath + "/edit")
	for range 2 {
		office.send(edit, "phone", "010-2345-0000").want(http.StatusOK, "010-2345-0000", "There is no open link")
	}
	office.send(edit, "name", "김한아").want(http.StatusConflict, "has changed since")
	office.get(customerPath).want(http.StatusOK, "김하나", "010-2345-0000")
}

func TestAutopayStopsAndAnOldTabCannotTurnItOn(t *testing.T) {
	b := newBed(t)
	collectFromCard(b) // the customer has no record yet
	office := signIn(b, b.APIKey)
	stopped := office.send(office.follow(office.get(customerPath), "stop-autopay")).want(http.StatusOK, "No new charge will begin")
	resume := office.follow(stopped, "resume-autopay")
	office.send(resume, "agreed", "yes").want(http.StatusOK, "on again")
	testbed.Must(b.API.PutCustomer(t.Context(), testbed.Customer, apitypes.CustomerRequest{Autopay: new(false)}))
	office.send(resume, "agreed", "yes").want(http.StatusConflict, "has changed since").wantNo(`id="confirm"`)
	tryOn(b, dueDay, "")
	b.WantBooks(0, 0)
}

func TestEachStopNamesTheChargeThatBeatIt(t *testing.T) {
	b := newBed(t)
	subscribe(b)
	b.Fault(control.Fault{Op: control.OpCharge, Kind: control.LoseAnswer})
	silence(b, control.OpWebhook)
	silence(b, control.OpLookup)
	tryOn(b, dueDay, "")
	office := signIn(b, b.APIKey)
	pause := office.send(office.get("/console/subscriptions/kim/pause"))
	for _, form := range []page{
		office.get(orderPath(b.Merchant, billed) + "/stop"), office.get(customerPath + "/stop-autopay"), pause, pause, office.get("/console/subscriptions/kim/cancel"),
	} {
		office.send(form).want(http.StatusOK, "A charge had already begun", "수학 수강료 · ₩150,000 · Not known yet")
	}
	b.WantBooks(1, fee)
}

func TestACardIsUsedAgainOnlyWhenTheOwnerSaysSo(t *testing.T) {
	b := newBed(t)
	collectFromCard(b)
	tryOn(b, dueDay, "lost_or_stolen")
	office := signIn(b, b.APIKey)
	office.get("/console").want(http.StatusOK, "Failed charges 1 bill ₩150,000")
	office.send(office.follow(office.get(customerPath).want(http.StatusOK, "Not usable", "Lost or stolen"), "usable")).wantNo("Not usable")
	tryOn(b, dueDay.AddDays(1), "")
	b.WantBooks(1, fee)
}

func TestErasingNeedsItsTickAndLeavesNothingToCharge(t *testing.T) {
	b := newBed(t)
	addKim(b)
	subscribe(b)
	office := signIn(b, b.APIKey)
	form := office.follow(office.get(customerPath), "erase").want(http.StatusOK, "김하나", "cannot be undone", "₩150,000")
	office.send(form).want(http.StatusBadRequest, "Tick the box")
	for range 2 {
		office.send(form, "understood", "yes").want(http.StatusOK, "personal data is erased").wantNo("김하나", `id="edit"`).wantNoDigits("6789")
	}
	tryOn(b, dueDay, "")
	b.WantBooks(0, 0)
}
