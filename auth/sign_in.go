package auth

// A SignInMethod is how a person identifies themselves in a browser.
type SignInMethod string

// The sign-in methods.
const (
	SignInWithKey        SignInMethod = "key"
	SignInWithProvider   SignInMethod = "provider"
	SignInWithInvitation SignInMethod = "invitation"
)

// A SignInObserver is told of each sign-in attempt. err is nil, a rejection (see [IsTokenRejected])
// or the failure of a dependency.
type SignInObserver func(method SignInMethod, err error)

// Observe calls o, unless it is nil.
func (o SignInObserver) Observe(method SignInMethod, err error) {
	if o != nil {
		o(method, err)
	}
}
