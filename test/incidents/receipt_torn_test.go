package incidents

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/dev/sandbox/control"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/storage/store"
	"github.com/hanbeon/hanbeon/test/testbed"
)

// restoreKeeping restores a backup, and of what came after it only some items.
func restoreKeeping(b *bed, backup [][]store.Item, keep func(store.Item) bool) {
	b.WaitIdle()
	torn := slices.Clone(backup)
	for _, items := range b.Backups().Commits()[len(backup):] {
		if kept := slices.DeleteFunc(slices.Clone(items), func(item store.Item) bool { return !keep(item) }); len(kept) > 0 {
			torn = append(torn, kept)
		}
	}
	restoreAndHold(b, torn)
}

func isReceipt(item store.Item) bool { return strings.HasPrefix(item.Partition, "cash_receipt#") }

func attachTo(b *bed, order, paymentID string) {
	must(b.Operator.Attach(b.T.Context(), b.MerchantID, "main", apitypes.AttachRequest{GatewayOrderID: paymentID, OrderIDs: []string{order}, Reason: "restore"}))
}

func TestAReceiptThatOutlivedItsPaymentFollowsThatPaymentWhenItComesBack(t *testing.T) {
	for name, attached := range map[string]bool{"attached": true, "rebuilt from its order": false} {
		t.Run(name, func(t *testing.T) {
			testbed.EachWith(t, withBackups(), func(t *testing.T, b *bed) {
				order, p := cashPayment{method: pay.MethodTransfer, asked: &mothersPhone}.pay(b)
				restoreKeeping(b, before(b, pay.PaymentReady), func(item store.Item) bool { return isReceipt(item) || !attached && isOrder(item) })
				verify(b)
				attachTo(b, order, p.ID)
				releaseHold(b)
				b.Pass(2 * pastLease)
				want(t, "the number", wantReceipted(t, b, order, tuition).Number, mothersPhone.Number)

				must(askRefund(b, order, 50_000))
				wantReceipted(t, b, order, tuition-50_000)
				wantNothingStuck(t, b)
			})
		})
	}
}

func TestAReceiptWhoseChargeIsNeverAttachedAlarmsOrIsCanceledWithItsMoney(t *testing.T) {
	for name, refunded := range map[string]bool{"the money is there": false, "it went back": true} {
		t.Run(name, func(t *testing.T) {
			testbed.EachWith(t, withBackups(), func(t *testing.T, b *bed) {
				order := transferWithReceipt(b)
				id := receiptOf(b, order).ID
				b.Fault(noWebhooks)
				if refunded {
					must(b.Gateway.Cancel(t.Context(), b.Order(order).PaymentID, control.ConsoleCancel{}))
				}
				restoreKeeping(b, before(b, pay.PaymentReady), isReceipt)
				releaseHold(b)
				jumpAndSweep(b, 2*day)
				b.WaitIdle()
				jumpAndSweep(b, 2*day+pastLease)
				b.WaitIdle()

				receipt := must(b.Service.Receipts.Get(t.Context(), b.MerchantID, id))
				if refunded {
					want(t, "live receipts", b.Books().LiveReceipts, 0)
					want(t, "our record", receipt.Status(), pay.CashReceiptCanceled)
					return
				}
				want(t, "live receipts", b.Books().LiveReceipts, 1)
				want(t, "why it alarms", receipt.Stuck(pay.Timing{}).Reason, "the cash receipt differs from the cash that is kept: a restore lost its payment, and the charge has not been attached")
				must(b.Service.Receipts.Dismiss(t.Context(), id, pay.Actor{KeyID: "operator", Reason: "kept by hand"}))
				b.WaitIdle()
				receipt = must(b.Service.Receipts.Get(t.Context(), b.MerchantID, id))
				want(t, "whether it is finished", receipt.DueAt.IsZero() && receipt.Stuck(pay.Timing{}) == nil, true)
			})
		})
	}
}

// Verify cannot see an order that is lost. The merchant registers it again afterwards, and its entries then repair it.
func TestADeskPaymentThatOnlyItsEntriesRememberGetsItsReceiptBack(t *testing.T) {
	testbed.EachWith(t, withBackups(), func(t *testing.T, b *bed) {
		ctx, backup := t.Context(), b.Backups().Commits()
		order := b.NewOrder(tuition)
		terms := b.Order(order)
		payCash(b, order, &mothersPhone)
		wantReceipted(t, b, order, tuition)

		restoreKeeping(b, backup, isDeskEntry)
		verify(b)
		must(b.API.PutOrder(ctx, order, apitypes.OrderRequest{Amount: tuition, Name: terms.Name, CustomerID: terms.CustomerID}))
		_, err := b.API.PayAtDesk(ctx, order, apitypes.MarkPaidRequest{Method: "cash", CashReceipt: &mothersPhone})
		wantProblem(t, err, http.StatusConflict, pay.CodeOrderAlreadyPaid)
		releaseHold(b)
		b.Pass(pastLease)

		refundCash(b, order, tuition)
		b.Pass(pastLease)
		resolveIfUnreadable(b, order) // NICEPAY cannot show the receipt, so an operator is asked
		wantReceipted(t, b, order, 0)
	})
}

// payCashAgainAfterBackup backs up an order whose cash has its receipt, and then undoes that payment and enters another.
func payCashAgainAfterBackup(t *testing.T, b *bed, number *apitypes.CashReceiptRequest) (order string, backup [][]store.Item) {
	order = b.NewOrder(tuition)
	payCash(b, order, &mothersPhone)
	wantReceipted(t, b, order, tuition)
	backup = b.Backups().Commits()
	undoCash(b, order)
	b.Pass(time.Minute)
	payCash(b, order, number)
	return order, backup
}

func TestTheNumberOfAnUndonePaymentGetsNoReceiptForTheNextAfterARestore(t *testing.T) {
	for name, verified := range map[string]bool{"verified at once": true, "seen by its worker first": false} {
		t.Run(name, func(t *testing.T) {
			b := plainBed(t)
			order, backup := payCashAgainAfterBackup(t, b, nil)

			restoreKeeping(b, backup, func(item store.Item) bool { return !isReceipt(item) })
			if !verified {
				passDays(b)
			}
			verify(b)
			releaseHold(b)
			passDays(b)

			wantReceipted(t, b, order, 0)
		})
	}
}

func TestAReceiptThatIsAheadOfItsRestoredOrderKeepsItsNumber(t *testing.T) {
	b := plainBed(t)
	order, backup := payCashAgainAfterBackup(t, b, &employer)
	right := wantReceipted(t, b, order, tuition)

	restoreKeeping(b, backup, func(item store.Item) bool { return !isOrder(item) })
	passDays(b)
	verify(b)
	releaseHold(b)
	passDays(b)

	want(t, "the live receipt", wantReceipted(t, b, order, tuition).ReceiptHolder, right.ReceiptHolder)
}

func TestAReceiptOnItsWayKeepsItsNumberThoughARestoreLeftItsOrderUnpaid(t *testing.T) {
	b := plainBed(t)
	order := b.NewOrder(tuition)
	b.WaitIdle()
	torn := b.Backups().Commits()
	payCash(b, order, &mothersPhone)
	wantReceipted(t, b, order, tuition)
	for _, items := range b.Backups().Commits()[len(torn):] {
		torn = append(torn, slices.DeleteFunc(slices.Clone(items), isOrder))
		if (testbed.Call{Items: items}).Writes("cash_receipt", `"send":`) {
			break
		}
	}

	restoreAndHold(b, torn)
	b.Clock.Jump(7 * time.Minute)
	b.Sweep()
	b.WaitIdle()
	verify(b)
	releaseHold(b)
	passDays(b)

	refundCash(b, order, 50_000)
	passDays(b)
	wantReceipted(t, b, order, tuition-50_000)
}

// passDays brings the lookup that follows a change of a receipt.
func passDays(b *bed) {
	b.WaitIdle()
	b.Clock.Jump(3 * 24 * time.Hour)
	b.Sweep()
	b.Pass(pastLease)
}
