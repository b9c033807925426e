package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/hanbeon/hanbeon/internal/gateway"
	"github.com/hanbeon/hanbeon/internal/pay"
)

// books are one account at the model gateway. They know nothing of Hanbeon's records.
type books struct {
	w    *world
	shop *shop

	netCancels       bool
	chargesInBrowser bool
	// failuresNotFinal makes a declined charge look absent.
	failuresNotFinal bool
	// refundsByBalance is a gateway with no idempotency: only the expected balance stops a second payout.
	refundsByBalance bool
	// expiresSilently goes on showing an expired virtual account as issued, and refuses to close it.
	expiresSilently bool
	// hidesPayouts shows a deposit's refund as succeeded at once. If its payout fails, the cancel leaves the list.
	hidesPayouts bool
	// hidesTaxFree does not say how much of a cancel was tax-free.
	hidesTaxFree bool
	// wholeTakesRest is sent a whole refund with no amount, and so pays out whatever is left.
	wholeTakesRest bool
	// needsPayer refuses a saved card's charge that does not name its payer.
	needsPayer    bool
	notifiesCards bool
	hasList       bool
	// listBroken keeps reconciliation from running for the days of the faults, so that it cannot cover for a failure of anything else.
	listBroken bool

	// wrongKeys is a time in which every saved card is refused for the account's settings.
	wrongKeys spell

	receipts receiptBooks

	charges       []*charge
	byOrderID     map[string]*charge // the latest attempt
	byTransaction map[string]*charge
	ofOrder       map[string][]*charge // by the merchant's order id
	list          []gateway.Transaction
	deletedKeys   map[string]bool
	// issuedKeys are the billing keys that the window has issued, by card id.
	issuedKeys map[string]string
	// delays holds, by order id, how long after its lease the order's next charge takes effect.
	delays map[string]time.Duration
	// lookups counts, by gateway order id, the lookups that were answered.
	lookups map[string]int
	// acknowledged holds the notices that Hanbeon said it had, in order.
	acknowledged []string
}

// origin is who made a charge.
type origin int

const (
	byHanbeon origin = iota
	byBrowser        // a window that charged with no approve
	byShop           // the merchant's own checkout
)

// charge is one attempt to pay. Only a shop's own checkout makes a second under one gateway order id.
type charge struct {
	orderID, transactionID string
	origin                 origin
	method                 pay.Method
	amount, taxFree        int64
	wallet                 pay.Wallet
	installmentMonths      int
	// link is nil unless its checkout was opened from one.
	link *link
	// old is a charge from before the shop used Hanbeon. adopting is set once the shop has asked to adopt it.
	old, adopting bool
	// payer owns the saved card. It is nil for any other charge.
	payer *customer
	// card is set for a family's card, and decline once its issuer has refused the charge.
	card    *savedCard
	decline declineCode
	// automatic is set on a try of the collection of the order tryOf.
	automatic bool
	tryOf     string
	// state is ResultAbsent, ResultProcessing, ResultDeclined, ResultIssued or ResultPaid.
	state       pay.ResultKind
	hiddenUntil time.Duration
	deadline    time.Duration // of a virtual account
	cancels     []*cancel
	netCanceled bool
	closed      bool // its account
	closedAt    time.Duration
	vanished    bool // the gateway denies it
	tampered    bool // the payer changed the amount in the window

	askedAt time.Duration // the latest lookup
	// foundBy is the request that was first told of its money.
	foundBy *request
	// shownOpenAt is when a lookup first showed its account as open, since it last was not.
	shownOpenAt time.Duration
	sends       int
	sentAt      time.Duration
	// outcomeGiven is set once the gateway or an operator has told Hanbeon something that may resolve the charge.
	outcomeGiven bool
	// late is money that came outside the assumptions of P1 and P3: after the lease, after its account
	// was closed, back from a payout that had been shown as made, or after an operator had wrongly said that it was not charged.
	late bool
	// misreported is set once an operator has said that it took money, though it did not.
	misreported bool
	// correctedAt is when that was put right, which begins a watch.
	correctedAt time.Duration
	// beforeRestore is set on a charge that the restored table may have forgotten.
	beforeRestore bool
	// unattachable is a forgotten charge that Hanbeon refused to attach, and that the operator therefore canceled.
	unattachable bool
	// orderIDs are for the judge, which fills them in at a restore and at the end.
	orderIDs []string
	// The charge held money from paidAt to emptiedAt. Each is 0 until then.
	paidAt, emptiedAt time.Duration
	reversals         int
	// reversed is from a deposit to its reversal.
	reversed spell
	// cash is nil unless it may have a receipt. typedNumber is set if its payer asked the window for one.
	cash          *cash
	typedNumber   bool
	windowReceipt *receipt
	// byEvidence is set once an operator has said that it took money.
	byEvidence bool
	// mostCanceled is the most that its balance has ever been short of its amount.
	mostCanceled int64
	// refundHindered is set once the gateway has stood in the way of a refund, or its three sends are spent.
	refundHindered bool
	// paysOutSlowly is set once one of its cancels has been pending.
	paysOutSlowly bool
	refundSentAt  time.Duration
	// refundsSmoothly is a charge whose refunds the gateway pays out at once, every time.
	refundsSmoothly bool
	// canceledInConsole is set once a clerk has canceled some of it behind Hanbeon's back.
	canceledInConsole bool
	// refusedForBalance holds, by refund id, the request that was told that its expected balance was wrong.
	refusedForBalance map[string]*request
	// refundFates remembers, by refund id, those that are refused for good or never arrive.
	refundFates map[string]pay.ResultKind
}

func (w *world) newBooks(s *shop) *books {
	b := &books{
		w: w, shop: s, byOrderID: map[string]*charge{}, byTransaction: map[string]*charge{}, deletedKeys: map[string]bool{},
		issuedKeys: map[string]string{}, delays: map[string]time.Duration{}, lookups: map[string]int{}, ofOrder: map[string][]*charge{},
	}
	for _, variant := range []struct {
		name  string
		flag  *bool
		often float64
	}{
		{"net-cancel", &b.netCancels, 0.4},
		{"charges in the browser", &b.chargesInBrowser, 0.4},
		{"failures are not final", &b.failuresNotFinal, 0.25},
		{"no idempotency", &b.refundsByBalance, 0.5},
		{"accounts expire silently", &b.expiresSilently, 0.4},
		{"payouts are not shown", &b.hidesPayouts, 0.35},
		{"a cancel's tax-free part is not shown", &b.hidesTaxFree, 0.35},
		{"a whole refund takes what is left", &b.wholeTakesRest, 0.35},
		{"notices of saved-card charges", &b.notifiesCards, 0.25},
		{"charges need the payer's name", &b.needsPayer, 0.3},
		{"transaction list", &b.hasList, 0.75},
		{"the list never answers", &b.listBroken, 0.3},
	} {
		if *variant.flag = w.chance(variant.often); *variant.flag {
			w.reach("variant: " + variant.name)
		}
	}
	b.receipts = w.newReceiptBooks()
	b.listBroken = b.listBroken && !w.faults.restores && w.theme != months // the procedure waits for a reconciliation
	return b
}

func (b *books) open(orderID string, amount int64, method pay.Method) *charge {
	c := &charge{orderID: orderID, transactionID: b.w.name("txn"), amount: amount, method: method, state: pay.ResultAbsent, refusedForBalance: map[string]*request{}}
	b.byOrderID[orderID], b.byTransaction[c.transactionID], b.charges = c, c, append(b.charges, c)
	return c
}

func (b *books) noteOrders(c *charge, orderIDs []string) {
	for _, id := range orderIDs {
		b.ofOrder[id] = append(b.ofOrder[id], c)
	}
}

// find is nil if the gateway has no such charge.
func (b *books) find(gatewayOrderID, transactionID string) *charge {
	if transactionID != "" {
		return b.byTransaction[transactionID]
	}
	return b.byOrderID[gatewayOrderID]
}

func (c *charge) canceled(statuses ...pay.RefundStatus) (sum int64) {
	for _, each := range c.cancels {
		if slices.Contains(statuses, each.Status) {
			sum += each.Amount
		}
	}
	return sum
}

// balance is what can still be cancelled.
func (c *charge) balance() int64 {
	return c.amount - c.canceled(pay.RefundSucceeded, pay.RefundPending)
}

// held is what the payer is out of pocket.
func (c *charge) held() int64 {
	if c.state != pay.ResultPaid {
		return 0
	}
	return c.amount - c.canceled(pay.RefundSucceeded)
}

func (c *charge) approvalNumber() string { return strings.TrimPrefix(c.transactionID, "txn") }

func (b *books) result(c *charge) pay.GatewayResult {
	result := pay.GatewayResult{Kind: c.state, GatewayOrderID: c.orderID, Amount: c.amount, Currency: "KRW", Balance: c.balance()}
	result.TransactionID, result.Method, result.Code = c.transactionID, c.method, c.decline.code
	if c.state == pay.ResultPaid {
		result.PaidAt, result.ApprovalNumber = b.w.began.Add(c.paidAt), c.approvalNumber()
		result.Wallet, result.InstallmentMonths, result.HasCashReceipt = c.wallet, c.installmentMonths, b.showsWindowReceipt(c)
	}
	if c.deadline != 0 {
		result.VirtualAccount = &pay.VirtualAccount{Bank: "088", Number: c.transactionID, Deadline: b.w.began.Add(c.deadline)}
	}
	for _, each := range c.cancels {
		if each.Status != pay.RefundFailed || !b.hidesPayoutsOf(c) {
			result.Cancels = append(result.Cancels, b.shown(c, each))
		}
	}
	return result
}

func (b *books) lookup(ref pay.Ref) pay.GatewayResult {
	c := b.find(ref.GatewayOrderID, ref.TransactionID)
	if c != nil {
		c.askedAt = b.w.now
	}
	b.shop.judgeLookup(ref)
	if c == nil || c.state == pay.ResultAbsent || b.w.now < c.hiddenUntil || c.state == pay.ResultDeclined && b.failuresNotFinal && c.deadline == 0 {
		return pay.GatewayResult{Kind: pay.ResultAbsent}
	}
	return b.result(c)
}

func (b *books) set(c *charge, state pay.ResultKind, why string) {
	b.setSilently(c, state, why)
	if c.method != methodSavedCard || b.notifiesCards {
		b.notify(c, "")
	}
}

func (b *books) setSilently(c *charge, state pay.ResultKind, why string) {
	c.state, c.shownOpenAt = state, 0
	if b.w.tracing() {
		b.w.trace(b.shop.name+" gateway", "%s (%d) is %s: %s", c.orderID, c.amount, state, why)
	}
}

// methodSavedCard tells saved cards from checkouts in the books.
const methodSavedCard = pay.MethodOther

// decide is the moment at which a charge takes effect.
func (b *books) decide(c *charge) {
	if c.card != nil && !c.netCanceled {
		c.decline = b.declineOf(c.card)
	}
	switch w := b.w; {
	case c.netCanceled:
	case c.decline.code != "" || c.card == nil && w.chance(0.08):
		b.set(c, pay.ResultDeclined, "the issuer refused "+c.decline.reason)
	case c.method == pay.MethodVirtualAccount:
		b.issue(c)
	default:
		b.take(c, "charged")
	}
}

func (b *books) take(c *charge, why string) {
	w := b.w
	c.paidAt, c.emptiedAt = w.now, 0
	b.list = append(b.list, gateway.Transaction{GatewayOrderID: c.orderID, TransactionID: c.transactionID, Amount: c.amount, Currency: "KRW", At: w.clock()})
	b.set(c, pay.ResultPaid, why)
	b.issueInWindow(c)
	if c.late || c.origin == byBrowser {
		b.shop.readPageOf(c)
	}
	if w.often(refunds, 0.03) {
		w.after(w.upTo(pick(w, time.Minute, 3*time.Hour)), func() { b.cancelInConsole(c) })
	}
}

// misreportedAt reports whether an operator's wrong "charged" still stood at a time, so that the charge was not being watched for money.
func (c *charge) misreportedAt(at time.Duration) bool {
	return c.misreported && (c.correctedAt == 0 || at <= c.correctedAt)
}
