package quota

import "sync"

// pendingCharges tracks the charges of an account's calls in flight, which may yet be refunded.
type pendingCharges struct {
	mu             sync.Mutex
	totalCost      int64
	refundSequence uint64
	changed        chan struct{} // nil if there is no waiter
}

func (p *pendingCharges) addCharge(cost int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.totalCost += cost
}

func (p *pendingCharges) removeCharge(cost int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.totalCost -= cost; p.totalCost == 0 {
		p.notifyWaiters()
	}
}

// recordRefund is called after a refund has been applied to the usage store.
func (p *pendingCharges) recordRefund() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refundSequence++
	p.notifyWaiters()
}

func (p *pendingCharges) getRefundSequence() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refundSequence
}

// watchRefunds returns a channel that is closed when a call that exceeded the daily limit by
// shortfall should retry, or nil if no refund can cover shortfall. refundSequence must have been
// read before the call's attempt.
func (p *pendingCharges) watchRefunds(shortfall int64, refundSequence uint64) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	missedRefund := p.refundSequence != refundSequence
	if shortfall <= 0 || p.totalCost < shortfall && !missedRefund {
		return nil
	}
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed := p.changed
	if missedRefund {
		p.notifyWaiters()
	}
	return changed
}

func (p *pendingCharges) notifyWaiters() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}
