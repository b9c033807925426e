package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/cli/client"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/test/testbed"
)

func TestASubscriptionChargesWhatItsPreviewShowed(t *testing.T) {
	b := newBed(t)
	addKim(b)
	office := signIn(b, b.APIKey)
	count := func() int { return len(testbed.Must(b.API.Subscriptions(t.Context(), client.Query{})).Data) }
	form := office.follow(office.get(customerPath), "subscribe")
	typed := []string{"name", "Maths", "amount", "150,000", "all_tax_free", "yes", "starts_on", "2027-01-31"}
	office.send(form, "name", "Maths", "amount", "1", "starts_on", "2027-01-11").want(http.StatusBadRequest, "must be today")
	question := office.send(form, typed...).want(http.StatusOK, "31 January 2027 ₩150,000 28 February 2027 ₩150,000 31 March", "no card to charge yet")
	office.send(question, "edit", "yes").find(`(value="2027-01-31")`)
	if count() != 0 {
		t.Fatal("the preview started a subscription")
	}
	b.NewCard()
	office.send(question)
	started := office.send(question).want(http.StatusOK, "is set up", "김하나")
	office.back(form).want(http.StatusOK, "already started")
	overlap := office.send(office.get(customerPath+"/subscribe"), typed...).want(http.StatusConflict, "could be charged twice")
	office.send(overlap, "allow_overlap", "yes").want(http.StatusOK, "The next charges")
	if count() != 1 {
		t.Fatalf("there are %d subscriptions", count())
	}

	path := started.url.Path
	stale := office.send(office.get(path+"/amend"), "amount", "99,000")
	amendment := office.send(office.get(path+"/amend"), "amount", "120,000").want(http.StatusOK, "31 January 2027 ₩120,000", "All tax-free")
	for range 2 {
		office.send(amendment).want(http.StatusOK, "Saved")
	}
	office.send(stale).want(http.StatusConflict, "has changed since")
	skip := office.get(path+"/skip?month=2027-02").want(http.StatusOK, "31 January 2027 ₩120,000 31 March")
	for range 2 {
		office.send(skip).want(http.StatusOK, "Skipped months February 2027")
	}
	office.get("/console/subscriptions").want(http.StatusOK, "김하나 Maths", "next on 31 January 2027 ₩120,000 Active")

	for _, day := range []pay.Day{"2027-01-24", "2027-01-31", "2027-02-21", "2027-02-28", "2027-03-01"} {
		tryOn(b, day, "")
	}
	b.WantBooks(1, 120_000)
}

func TestAPauseChargesNothingAndAnOldTabCannotEndIt(t *testing.T) {
	b := newBed(t)
	subscribe(b)
	const path = "/console/subscriptions/kim"
	office := signIn(b, b.APIKey)
	office.get(path+"/skip?month=2027-01").want(http.StatusOK, "cancel the bill")
	paused := office.send(office.send(office.get(path+"/pause")).want(http.StatusOK, "none until it resumes")).want(http.StatusOK, "It is paused")
	resume := office.follow(paused, "resume").want(http.StatusOK, "15 January 2027")
	for range 2 {
		office.send(resume).want(http.StatusOK, "It has resumed")
	}
	testbed.Must(b.API.PauseSubscription(t.Context(), "kim", ""))
	office.send(resume).want(http.StatusConflict, "has changed since")

	question := office.send(office.get(path+"/pause"), "resume_on", "2027-03-01").want(http.StatusOK, "The next charges 15 March 2027")
	office.send(question).want(http.StatusOK, "Resumes 1 March 2027")
	tryOn(b, dueDay, "")
	office = signIn(b, b.APIKey)
	office.send(office.get(path+"/cancel")).want(http.StatusOK, "It is canceled", "There are none").wantNo(`id="amend"`)
	tryOn(b, "2027-03-16", "")
	b.WantBooks(0, 0)
}

func TestAMonthThatIsUnskippedIsChargedOnItsLastDay(t *testing.T) {
	b := newBed(t)
	b.NewCard()
	testbed.Must(b.API.PutSubscription(t.Context(), "maths", apitypes.SubscriptionRequest{
		CustomerID: testbed.Customer, Amount: fee, Name: "Maths", StartsOn: "2027-01-31", SkipMonths: []pay.Month{"2027-02", "2027-03"},
	}))
	const path = "/console/subscriptions/maths"
	office := signIn(b, b.APIKey)
	form := office.follow(office.get(path), "unskip").want(http.StatusOK, "Bill February 2027 after all?", "28 February 2027 ₩150,000 30 April")
	for range 2 {
		office.send(form).want(http.StatusOK, "Skipped months March 2027").wantNo("unskip?month=2027-02")
	}
	tooLate := office.follow(office.get(path), "unskip")

	for _, day := range []pay.Day{"2027-01-24", "2027-01-31", "2027-02-21", "2027-02-28", "2027-03-31"} {
		tryOn(b, day, "")
	}
	b.WantBooks(2, 2*fee)
	office = signIn(b, b.APIKey)
	office.send(tooLate, "token", office.token()).want(http.StatusConflict, "has passed")
	february := testbed.Must(b.API.Orders(t.Context(), client.Query{})).Data[0]
	office.get(orderPath(b.Merchant, february.ID)+"?lang=ko").want(http.StatusOK, "매월 말일").wantNo("매월 31일")
}

func TestAnOldTabIsRefusedThoughTheSubscriptionIsAsItWas(t *testing.T) {
	b := newBed(t)
	subscribe(b)
	const path = "/console/subscriptions/kim"
	office := signIn(b, b.APIKey)
	raise := office.send(office.get(path+"/amend"), "amount", "190,000")
	office.send(raise).want(http.StatusOK, "Saved")
	office.send(office.send(office.get(path+"/amend"), "amount", "150,000")).want(http.StatusOK, "Saved")
	office.send(raise).want(http.StatusConflict, "has changed since").wantNo(`id="confirm"`)

	pause := office.send(office.get(path + "/pause"))
	testbed.Must(b.API.PauseSubscription(t.Context(), "kim", ""))
	testbed.Must(b.API.ResumeSubscription(t.Context(), "kim"))
	office.send(pause).want(http.StatusConflict, "has changed since")

	for _, day := range []pay.Day{dueDay, "2027-02-08", "2027-02-15"} {
		tryOn(b, day, "")
	}
	b.WantBooks(2, 2*fee)
}

func TestASubscriptionStartedAfterHoursShowsTomorrowsCharge(t *testing.T) {
	b := newBed(t)
	b.NewCard()
	b.WaitIdle()
	b.Clock.Jump(dueDay.Start().Add(21 * time.Hour).Sub(b.Clock.Now()))
	office := signIn(b, b.APIKey)
	const tomorrow = "The next charges 16 January 2027"
	question := office.send(office.get(customerPath+"/subscribe"), "name", "Maths", "amount", "150,000", "starts_on", string(dueDay))
	office.send(question.want(http.StatusOK, tomorrow)).want(http.StatusOK, tomorrow)
	b.Pass(time.Minute)
	b.WantBooks(0, 0)
	tryOn(b, dueDay.AddDays(1), "")
	b.WantBooks(1, fee)
}
