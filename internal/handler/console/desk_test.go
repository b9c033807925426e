package console_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/test/testbed"
)

func wantReceipted(b *testbed.Bed, receipts int, amount int64) {
	b.T.Helper()
	b.Pass(time.Minute)
	if books := b.Books(); books.LiveReceipts != receipts || books.Receipted != amount {
		b.T.Errorf("the gateway has %d receipts for %d, want %d for %d", books.LiveReceipts, books.Receipted, receipts, amount)
	}
}

func TestCashIsTakenOnceWithItsReceiptAndCanBeUndone(t *testing.T) {
	b := newBed(t)
	order, office := b.NewOrder(fee), signIn(b, b.APIKey)
	form := office.follow(office.get(orderPath(b.Merchant, order)), "pay")
	typed := []string{"paid_at", "2027-01-11", "note", "in an envelope", "receipt_type", "personal", "receipt_number", "010-2345-6789"}

	for want, wrong := range map[string][]string{
		"check the receipt's number": {"receipt_number", "010-1"}, "which kind of receipt": {"receipt_type", ""},
		"only with cash or a transfer": {"method", "terminal"}, "today, or within the last year": {"paid_at", "2027-01-13"},
	} {
		office.send(form, append(typed[:len(typed):len(typed)], wrong...)...).want(http.StatusBadRequest, want).find(`(value="in an envelope")`)
	}
	b.WantOrder(order, pay.OrderReady)

	paid := office.send(form, typed...).want(http.StatusOK, "The payment of ₩150,000 is recorded", "in an envelope").wantNoDigits("2345")
	office.send(form, typed...).want(http.StatusConflict, "already paid, and nothing more was recorded", "Cash · 11 January 2027")
	office.back(form).want(http.StatusOK, "already paid").wantNo(`id="confirm"`)
	wantReceipted(b, 1, fee)

	undo := office.follow(office.back(paid).want(http.StatusOK, "Issued", "It is now for ₩150,000"), "undo")
	office.send(undo, "reason", "the wrong child").want(http.StatusOK, "owed again")
	office.back(paid).wantNo("is recorded")
	wantReceipted(b, 0, 0)

	// Neither old tab can act on what has happened since.
	office.send(form, typed...).want(http.StatusConflict, "has changed since")
	testbed.Must(b.API.MarkPaid(t.Context(), order))
	office.send(undo, "reason", "the wrong child").want(http.StatusConflict, "has changed since")
	b.WantOrder(order, pay.OrderPaid)
}

func TestTheDeskTakesNoMoneyForABillThatChangedOrIsBeingCharged(t *testing.T) {
	b := newBed(t)
	orders, office := b.NewOrders(3, fee), signIn(b, b.APIKey)
	var forms []page
	for _, order := range orders {
		forms = append(forms, office.get(orderPath(b.Merchant, order)+"/pay"))
	}
	testbed.Must(b.API.AmendOrder(t.Context(), orders[0], apitypes.OrderPatch{Amount: new(int64(200_000))}))
	office.send(forms[0]).want(http.StatusConflict, "has changed since", "₩200,000")
	b.WantOrder(orders[0], pay.OrderReady)

	b.IssueAccount(orders[1])
	office.send(forms[1]).want(http.StatusConflict, "Close its virtual account first")
	closed := office.send(office.follow(office.get(orderPath(b.Merchant, orders[1])), "close-account")).want(http.StatusOK, "The virtual account is closed")
	office.send(office.follow(closed, "pay")).want(http.StatusOK, "is recorded")

	loseAnswer(b, orders[2])
	office.send(forms[2]).want(http.StatusConflict, "Take no money for it")
	b.WantBooks(1, fee)
}

func TestMoneyIsHandedBackOnceForEachForm(t *testing.T) {
	b := newBed(t)
	order, office, colleague := b.NewOrder(fee), signIn(b, b.APIKey), signIn(b, b.APIKey)
	testbed.Must(b.API.MarkPaid(t.Context(), order))
	asked := office.follow(office.get(orderPath(b.Merchant, order)), "receipt")
	office.send(asked, "receipt_number", "010-2345-6789").want(http.StatusOK, "was asked for")
	office.send(asked, "receipt_number", "010-9999-0000").want(http.StatusBadRequest, "asked for already")
	wantReceipted(b, 1, fee)

	path := orderPath(b.Merchant, order) + "/hand-back"
	form, theirs := office.get(path), colleague.get(path)
	office.send(form, "amount", "150,001", "reason", "left").want(http.StatusConflict, "more than is left")
	var clicks sync.WaitGroup
	for range 3 {
		clicks.Go(func() { office.send(form, "amount", "30,000", "reason", "left") })
	}
	clicks.Wait()
	office.send(form, "amount", "30,000", "reason", "left").want(http.StatusOK, "In all, ₩30,000 has been handed back")
	office.send(form, "amount", "20,000", "reason", "left").want(http.StatusConflict, "has changed since")
	colleague.send(theirs, "amount", "30,000", "reason", "left").want(http.StatusConflict, "has changed since", "Returned so far ₩30,000")
	office.back(form).wantNo(`id="confirm"`)
	wantReceipted(b, 1, 120_000)

	office.send(office.get(path), "amount", "120000", "reason", "left").want(http.StatusOK, "In all, ₩150,000").wantNo(`id="undo"`, `id="hand-back"`)
	b.WantOrder(order, pay.OrderRefunded)
	wantReceipted(b, 0, 0)
}

func TestABillIsAmendedStoppedAndCanceled(t *testing.T) {
	b := newBed(t)
	collectFromCard(b)
	office, path := signIn(b, b.APIKey), orderPath(b.Merchant, billed)
	stale := office.get(path + "/amend")
	stopped := office.send(office.follow(office.get(path), "stop")).want(http.StatusOK, "No new charge will begin")
	office.send(stale, "collect", "2027-01-15").want(http.StatusConflict, "has changed since")
	office.send(office.follow(stopped, "amend"), "amount", "90,000").want(http.StatusOK, "Saved", "₩150,000 → ₩90,000")
	tryOn(b, dueDay, "")
	b.WantBooks(0, 0)

	office = signIn(b, b.APIKey)
	office.send(office.get(path+"/amend"), "collect", "2027-01-16").want(http.StatusOK, "Scheduled")
	tryOn(b, dueDay.AddDays(1), "")
	b.WantBooks(1, 90_000)

	office, other := signIn(b, b.APIKey), b.NewOrder(fee)
	form := office.get(orderPath(b.Merchant, other) + "/cancel")
	for range 2 {
		office.send(form).want(http.StatusOK, "The bill is canceled")
	}
	b.WantOrder(other, pay.OrderCanceled)
}

func TestABillPaidAgainAtTheDeskShowsNothingOfItsEarlierPaymentsAsItsOwn(t *testing.T) {
	b := newBed(t)
	collectFromCard(b)
	tryOn(b, dueDay, "insufficient_funds")
	office, path := signIn(b, b.APIKey), orderPath(b.Merchant, billed)
	withReceipt := []string{"receipt_type", "personal", "receipt_number", "010-2345-6789"}
	office.send(office.get(path+"/pay"), withReceipt...).want(http.StatusOK, "last answered about the earlier tries").wantNo("last confirmed this")
	wantReceipted(b, 1, fee)

	tryOn(b, "2027-03-02", "")
	office = signIn(b, b.APIKey)
	office.send(office.get(path+"/undo"), "reason", "the wrong child").want(http.StatusOK, "Automatic payment Not collected")
	wantReceipted(b, 0, 0)
	office.send(office.get(path+"/pay"), withReceipt...)
	wantReceipted(b, 1, fee)
	office.get(path).find(`<small>(13:\d\d) · Approval`)
}
