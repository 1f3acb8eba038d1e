package app

const BallastBytes = ballastBytes
